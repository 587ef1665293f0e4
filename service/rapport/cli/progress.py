"""Shows on standard error how far a long job has come. A short one shows nothing."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

_TERMINAL_SECONDS = 0.2
_LOG_SECONDS = 2.0
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def counting(verb: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the number of rows just done."""
    terminal = sys.stderr.isatty()
    pause = _TERMINAL_SECONDS if terminal else _LOG_SECONDS
    done, due = 0, time.monotonic() + pause

    def advance(rows: int) -> None:
        nonlocal done, due
        done += rows
        if (now := time.monotonic()) >= due:
            due = now + pause
            text = f"{verb} {done:,}{f' of {total:,}' if total else ''} rows"
            click.echo(_CLEAR_LINE + text if terminal else text, nl=not terminal, err=True)

    try:
        yield advance
    finally:
        if terminal:
            click.echo(_CLEAR_LINE, nl=False, err=True)
