"""A model's documents and their index, and the ways to build, edit and search them."""
