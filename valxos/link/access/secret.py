"""A far office's secret, and the two things made from it that may be stored and shown."""

import hashlib
import secrets
from typing import Annotated

from pydantic import StringConstraints

Secret = Annotated[str, StringConstraints(pattern="^[A-Za-z0-9_-]{43}$")]


def new() -> str:
    return secrets.token_urlsafe(32)


def hashed(secret: str) -> str:
    """A secret is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def request_id(secret: str) -> str:
    """Known before the hub answers, the same at every try, and not for a stranger to choose."""
    return f"req-{hashed(f'request {secret}')[:16]}"
