"""One file for each command. Flags become frozen dataclasses here, and no other package reads them."""
