"""Faster CPU kernels for the layers. They hold no weights of their own."""
