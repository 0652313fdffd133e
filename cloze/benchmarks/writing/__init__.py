"""Measures written exams against teachers' own: `python -m cloze.benchmarks.writing`."""
