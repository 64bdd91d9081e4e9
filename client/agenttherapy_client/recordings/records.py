"""Reads a file of JSON objects one at a time. A bad line is named, and the rest is read."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from agenttherapy_client.errors import InputError
from agenttherapy_client.hosts.common.events import Payload

LONGEST_LINE = 64 * 2**20
_NOT_TEXT = (b"\xff\xfe", b"\xfe\xff", b"\x1f\x8b", b"PK\x03\x04")
_BOM = b"\xef\xbb\xbf"

Complain = Callable[[int, str], None]
"""Takes a line's number and what is wrong with it."""


def records(
    path: Path, complain: Complain, advance: Callable[[int], None] = lambda _: None
) -> Iterator[tuple[int, Payload]]:
    """Each object with its line's number. `advance` hears how many bytes were read."""
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), b""), 1):
            if number == 1:
                line = _opening(path, line, file)
            advance(len(line))
            try:
                if len(line) >= LONGEST_LINE:
                    advance(_skip_the_rest(line, file))
                    raise InputError(f"longer than {LONGEST_LINE // 2**20} MB.")
                if not line.isspace():
                    yield number, _record(line)
            except InputError as error:
                complain(number, str(error))


def _opening(path: Path, line: bytes, file: IO[bytes]) -> bytes:
    """The first line, or the whole file where that is one object laid out on many lines."""
    if line.startswith(_NOT_TEXT):
        raise InputError(f"{path} is not UTF-8 text. Unpack it, or save it as UTF-8.")
    if len(line) > 100 or line.removeprefix(_BOM).strip() != b"{":
        return line
    whole = line + file.read(LONGEST_LINE)
    if len(whole) >= LONGEST_LINE:
        raise InputError(f"{path} is one JSON object of over {LONGEST_LINE // 2**20} MB.")
    return whole


def _skip_the_rest(part: bytes, file: IO[bytes]) -> int:
    skipped = 0
    while part and not part.endswith(b"\n"):
        part = file.readline(2**20)
        skipped += len(part)
    return skipped


def _record(line: bytes) -> Payload:
    try:
        record = json.loads(line.decode("utf-8-sig"))
    except UnicodeError:
        raise InputError("not UTF-8 text, or cut short inside a character.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"not JSON ({getattr(error, 'msg', error)}). Put one whole object on each line.") from None
    if not isinstance(record, dict):
        raise InputError("not a JSON object. Put one on each line, with no list around them.")
    return record
