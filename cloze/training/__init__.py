"""Trains the rows of an experiment."""
