"""What is counted from a corpus: its transitions, its Kneser-Ney tables, and scores."""
