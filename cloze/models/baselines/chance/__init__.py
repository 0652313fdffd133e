"""Table 2's Random."""
