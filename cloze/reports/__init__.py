"""Probabilities in; figures and tables out."""
