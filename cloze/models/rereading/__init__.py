"""A left-to-right language model that reads on from the blanks where another model is in doubt."""
