"""The layers' two sets of kernels: Keras' stock ones, and faster twins for a CPU, which have the same weights."""
