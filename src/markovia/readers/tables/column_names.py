"""Normalize the names of columns, so that they can be compared."""

import re
import unicodedata


def plain(name: object) -> str:
    """The name in lower case, with only its letters and digits: `Full_Text` gives `fulltext`."""
    folded = unicodedata.normalize("NFKC", str(name)).casefold()
    return re.sub(r"[\W_]", "", folded) or folded.strip()
