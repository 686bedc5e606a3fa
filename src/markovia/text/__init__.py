"""Documents, their sentences, and their tokens."""
