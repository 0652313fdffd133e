"""A pretrained masked language model as a scorer, with no training."""
