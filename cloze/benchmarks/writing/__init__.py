"""Measures written exams against teachers' own: `cloze measure_writing`."""
