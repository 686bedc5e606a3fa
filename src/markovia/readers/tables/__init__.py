"""Code shared by the CSV and JSON readers, to find a table's header and choose its columns."""
