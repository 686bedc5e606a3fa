"""Post on a schedule, with a page for every post."""
