"""Refuse a data frame, which would otherwise be taken for the list of its columns."""

from markovia.common.errors import InputError


def refuse_frame(data: object) -> None:
    """Raise an `InputError` for a table of pandas, Polars, Arrow or the like. One column passes."""
    # The class is asked, since a pandas Series offers each of its labels as an attribute.
    if any(hasattr(type(data), name) for name in ("columns", "column_names", "__dataframe__")):
        raise InputError(
            f"This is a whole table ({type(data).__name__}), and Markovia does not read data "
            'frames. Pass one column, such as frame["text"], or save the table as CSV and pass '
            "its Path."
        )
