"""Reading a key, an id or a phrase that someone has pasted, with whatever came along."""

import re
from uuid import UUID

from accounts.services.keys import KEY_START

_QUOTED = re.compile(r"""(["'`])(.+)\1|[“\u2018](.+)[”\u2019]""")
_INVISIBLE = re.compile(r"[\s\u00ad\u200b-\u200f\u2060]")
_KEY = re.compile(rf"{KEY_START}([0-9a-z]{{0,36}})", re.I)


def unquoted(text: str) -> str:
    """Without one pair of quotation marks around the whole of it."""
    quoted = _QUOTED.fullmatch(text.strip())
    return (quoted[2] or quoted[3] if quoted else text).strip()


def key_in(text: str) -> str | None:
    """A key or its start, out of a header, a line of shell or JSON, or a line that a terminal has wrapped."""
    found = _KEY.search(_INVISIBLE.sub("", text))
    return KEY_START + found[1] if found else None


def as_uuid(text: str) -> UUID | None:
    try:
        return UUID(text.strip())
    except ValueError:
        return None
