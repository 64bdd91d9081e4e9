"""Reads a hook's JSON in bounded memory, however much a tool printed."""

import json
from collections.abc import Iterator
from typing import IO

from agenttherapy_client.hosts.common.events import Payload

CHUNK = 256 * 1024
_LONGEST_ESCAPE = len(rb"\u0000")
_GAP = rb"\n[...]\n"


def read_payload(stream: IO[bytes]) -> Payload:
    """Of a very long string, only the two ends are kept: at least a chunk of each."""
    kept: list[bytes] = []
    in_string, chunks_inside = False, 0
    for chunk, quotes in _chunks(stream):
        chunks_inside = chunks_inside + 1 if in_string and not quotes else 0
        if chunks_inside == 3:
            kept[-1:] = [_GAP, chunk]
        elif chunks_inside > 3:
            kept[-1] = chunk
        else:
            kept.append(chunk)
        in_string ^= quotes % 2 == 1
    return dict(json.loads(b"".join(kept).decode(errors="replace").removeprefix("\ufeff")))


def _chunks(stream: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Pieces that never end inside an escape, each with its number of quotes that open or close a string."""
    rest = b""
    while read := stream.read(CHUNK):
        chunk = rest + read
        plain = chunk.replace(b"\\\\", b"__")
        escape = plain.find(b"\\", -_LONGEST_ESCAPE)
        end = len(chunk) if escape < 0 else escape
        rest = chunk[end:]
        yield chunk[:end], _quotes(plain[:end])
    yield rest, 1


def _quotes(plain: bytes) -> int:
    return plain.count(b'"') - plain.count(b'\\"') if b'"' in plain else 0
