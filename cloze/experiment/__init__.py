"""Rows, seeds, run folders and results."""
