"""MPNet and SemiMPNet (Wang et al. 2018).

settings.py   the hyperparameters of section 3.1
network.py    Figure 1
matching.py   Eq 6 and 7, which construct questions from unlabelled text
sampler.py    the mix of labelled and constructed questions
batches.py    questions as the network's inputs, with their n-gram counts
training.py   the stream, the loss, and the run
scorer.py     answering, and opening a saved model
"""
