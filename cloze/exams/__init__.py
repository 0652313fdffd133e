"""Reads exams as teachers write them. Nothing here imports a model, so that a mistake is reported at once."""
