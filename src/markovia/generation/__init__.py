"""Generate text: a call's options become a `Request`, then a `Plan`, which makes the samples."""
