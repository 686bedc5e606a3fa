"""The playground and its JSON API (extra `web`)."""
