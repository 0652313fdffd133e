"""Table 2's Language Model: a left-to-right LSTM."""
