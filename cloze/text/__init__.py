"""Tokens, vocabularies, windows and batches."""
