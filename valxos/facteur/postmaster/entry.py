"""An outbox entry, which is outside input."""

import json
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from ...model.errors import BadInput

# With a limit on its length, pydantic also refuses a string that is not valid Unicode.
Short = Annotated[str, Field(max_length=4096)]
Name = Annotated[Short, Field(min_length=1)]


class Entry(BaseModel, strict=True, frozen=True):
    id: Short
    session_id: Name
    socket: Short
    text: Annotated[str, Field(min_length=0)]
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    sender: Name
    reply_to_session_id: Short
    deadline_ms: Annotated[float, Field(multiple_of=1, allow_inf_nan=False)]  # a script may write 5.0 for 5


def parse(data: bytes | None) -> Entry:
    """Or BadInput, whose words go into the entry's result."""
    if data is None:
        raise BadInput("unreadable: it must be a readable file of at most 8 MiB")
    try:
        return Entry.model_validate(json.loads(data))
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{first['loc'][0]}: {first['msg']}" if first["loc"] else "not a JSON object"
        raise BadInput(f"unreadable: {cause}") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"unreadable: not JSON ({str(error)[:100]})") from None
