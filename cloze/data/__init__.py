"""Files in; passages, tokenised corpora and word vectors out."""
