"""Turn plain data into terminal text, JSON, SVG and HTML.

A result, such as a `Trace`, gathers its own data and hands it to a view. No view knows a result.
"""
