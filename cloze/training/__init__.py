"""The training loop, its checkpoints and its devices. It knows no model."""
