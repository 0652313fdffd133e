"""Everything that turns passages into probabilities."""
