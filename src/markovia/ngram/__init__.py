"""What is derived from a corpus: its chain, its Kneser-Ney tables, and scores."""
