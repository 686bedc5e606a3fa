"""States and weighted edges. Nothing here knows about text."""
