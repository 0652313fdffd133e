"""N-gram counts and the Kneser-Ney estimator."""
