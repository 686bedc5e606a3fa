"""Split documents into sentences and sentences into tokens, and give each token an id."""
