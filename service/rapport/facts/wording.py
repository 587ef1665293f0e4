"""A fact's text, made fit to store."""

import secrets
import unicodedata
from typing import NamedTuple

from rapport.errors import RapportError, Reason
from rapport.names.codes import holds_code
from rapport.search.terms import index_terms
from rapport.secrets import has_secret
from rapport.service import Service
from rapport.text import required_line

MAX_FACT = 500


class Wording(NamedTuple):
    """In the order in which the SQL functions take it."""

    text: str
    text_key: bytes
    terms: str
    embedding_model: str | None
    embedding: bytes | None


async def prepare_wording(service: Service, workspace: int, text: str) -> Wording:
    """Every fact's text passes here, whoever wrote it."""
    text = required_line(text, "text", MAX_FACT)
    if has_secret(text) or holds_code(text):
        raise RapportError(Reason.SECRET_DETECTED)
    caseless = unicodedata.normalize("NFC", text.casefold())
    return Wording(
        text,
        service.keyring.digest(workspace, b"fact", caseless),
        index_terms(text),
        service.embedding_model,
        (await service.embedder.embed([text]))[0] if service.embedder else None,
    )


def new_fact_id() -> str:
    """Short, since a model has to copy it, and random, since an order would tell its age."""
    return secrets.token_hex(10)
