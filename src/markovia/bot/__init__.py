"""A bot that posts on a schedule, with a page for every post. Start reading at `operations.py`."""
