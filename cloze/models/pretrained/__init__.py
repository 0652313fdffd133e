"""Pretrained transformers, which are used as their makers published them."""
