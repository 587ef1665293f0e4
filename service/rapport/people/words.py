"""The words by which people are looked up, each prefixed with its workspace for the index."""

import unicodedata
from collections.abc import Iterable

import regex

_MARKS = regex.compile(r"\p{Mn}+")
_WORD = regex.compile(r"[\p{L}\p{N}\p{Mc}]{1,64}")


def name_words(*texts: str) -> list[str]:
    """Without case or accents, so that "jose" finds "José"."""
    text = " ".join(texts)
    if not text.isascii():
        text = _MARKS.sub("", unicodedata.normalize("NFKD", text))
    words: list[str] = _WORD.findall(text.casefold())
    return words


def indexed(workspace: int, words: Iterable[str]) -> list[str]:
    prefix = f"{workspace:x}:"
    return [prefix + word for word in words]


def all_of(workspace: int, words: Iterable[str], *, as_prefixes: bool) -> str:
    """A tsquery that wants every one of the words."""
    escaped = (word.replace("\\", "\\\\").replace("'", "''") for word in indexed(workspace, words))
    return " & ".join(f"'{word}'{':*' if as_prefixes else ''}" for word in escaped)
