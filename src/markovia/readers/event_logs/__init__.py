"""Read a table with a row for each event as sequences of states."""
