"""MPNet: its network, and the scorer around it."""

from cloze.models.mpnet.scorer import MPNet, load

__all__ = ["MPNet", "load"]
