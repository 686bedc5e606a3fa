"""From a request to samples that keep its rules."""
