"""What MVR and the two-sided GRU share: both learn to predict a word from the text around it."""
