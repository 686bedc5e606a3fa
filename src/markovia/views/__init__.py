"""Turn plain data into terminal text, JSON, SVG and HTML.

A result class, such as `Trace`, passes plain data to a view. Views never import those classes.
"""
