"""Multi-View Regression (Foster et al.)."""
