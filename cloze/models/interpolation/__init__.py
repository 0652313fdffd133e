"""Eq 8: two models' probabilities, mixed."""
