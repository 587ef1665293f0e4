"""Finds a forgotten text where other stored words repeat it."""

# The letters of scripts that put spaces between words.
_LETTER = r"[0-9A-Za-z\u00c0-\u0dff]"


def echo_pattern(text: str) -> str:
    """A Postgres regular expression. It spells out both cases, as the C locale knows only ASCII."""
    return f"(?<!{_LETTER}){''.join(map(_any_form, text))}(?!{_LETTER})"


def _any_form(character: str) -> str:
    if character == " ":
        return r"\s+"
    forms = {form for form in (character, character.lower(), character.upper()) if len(form) == 1}
    return "[" + "".join(f"\\U{ord(form):08x}" for form in sorted(forms)) + "]"
