"""The pointer layer over what other models and simple counts make of each option."""
