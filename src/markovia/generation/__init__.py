"""Generate text: from the options of a call, through a request and a plan, to samples."""
