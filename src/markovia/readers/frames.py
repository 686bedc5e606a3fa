"""Reject a data frame as input, since iterating over one gives its columns and not its rows."""

from markovia.common.errors import InputError


def refuse_frame(data: object) -> None:
    """Raise `InputError` if `data` is a whole table from pandas, Polars, Arrow or the like.

    A single column, such as a pandas Series, is allowed.
    """
    # Check the class, not the object: a pandas Series has an attribute for each of its labels.
    if any(hasattr(type(data), name) for name in ("columns", "column_names", "__dataframe__")):
        raise InputError(
            f"This is a whole table ({type(data).__name__}), and Markovia does not read data "
            'frames. Pass one column, such as frame["text"], or save the table as CSV and pass '
            "its Path."
        )
