"""The two-sided GRU: Eq 1's encoder, trained to predict a word from the states on either side of it."""
