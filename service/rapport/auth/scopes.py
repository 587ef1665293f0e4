"""What an API key may do."""

from enum import StrEnum


class Scope(StrEnum):
    INTAKE = "intake"
    DISPATCH = "dispatch"
    DIRECTORY = "directory"
    ADMIN = "admin"  # implies the others
