"""Stop private text from being shown or exported, unless the caller passes `allow_private`."""

from markovia.common.errors import OptionError


def has_consent(allow_private: object) -> bool:
    """Return `allow_private` as a bool. Raise an error for a value like "no", which is truthy."""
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
