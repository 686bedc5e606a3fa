"""Label texts by the chains of their classes."""
