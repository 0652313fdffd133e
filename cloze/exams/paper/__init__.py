"""Reads a paper from its lines: they are labelled, grouped into items, and given their keys."""
