"""The one check that keeps private text out of whatever is made for others to see."""

from markovia.common.errors import OptionError


def need_consent(is_private: bool, allow_private: bool, work: str) -> None:
    """Refuse `work`, such as "export" or "draw", on private data unless the caller allows it."""
    if is_private and not allow_private:
        raise OptionError(
            "This was learned from private messages, and even bare counts can give a sentence "
            f"back. To {work} it all the same, pass --allow-private (allow_private=True in Python)."
        )
