"""The Keras layers of MPNet."""
