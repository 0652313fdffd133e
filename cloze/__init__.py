"""Answers multiple-choice cloze tests."""
