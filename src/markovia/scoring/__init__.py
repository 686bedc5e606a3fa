"""Exact and Kneser-Ney probabilities, and ARPA files."""
