"""Pointwise mutual information between word stems."""
