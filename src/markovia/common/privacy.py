"""The one check that keeps private text out of whatever is made for others to see."""

from markovia.common.errors import OptionError


def has_consent(allow_private: object) -> bool:
    """Whether the caller allows private text. A string such as "no" must not count as true."""
    if allow_private not in (True, False, None):
        raise OptionError(f"allow_private must be True or False, not {allow_private!r:.60}.")
    return bool(allow_private)


def need_consent(is_private: bool, allow_private: bool, work: str) -> None:
    """Refuse `work`, such as "export" or "draw", on private data unless the caller allows it."""
    if not has_consent(allow_private) and is_private:
        raise OptionError(
            "This was learned from private messages, and even bare counts can give a sentence "
            f"back. To {work} it all the same, pass --allow-private (allow_private=True in Python)."
        )
