"""MPNet: its network, and the scorer around it."""
