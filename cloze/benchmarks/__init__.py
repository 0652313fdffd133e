"""What `cloze benchmark` measures."""
