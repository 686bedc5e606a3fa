"""The form in which the names of columns are compared: `Full text` is `full_text`."""

import re
import unicodedata


def plain(name: object) -> str:
    folded = unicodedata.normalize("NFKC", str(name)).casefold()
    return re.sub(r"[\W_]", "", folded) or folded.strip()
