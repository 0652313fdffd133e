"""Passages and corpora in; batches of tensors out."""
