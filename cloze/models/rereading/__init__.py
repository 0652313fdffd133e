"""Rereading: a left-to-right model revises the doubtful blanks of another model."""
