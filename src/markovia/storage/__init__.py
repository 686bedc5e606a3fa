"""Read and write files: our own `.markov` format, ARPA and markovify's JSON."""
