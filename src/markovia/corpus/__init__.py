"""The documents of a model, their index, and what is counted and traced from them."""
