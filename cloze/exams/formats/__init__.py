"""The first stage of reading: each file format gives lines, cells or questions."""
