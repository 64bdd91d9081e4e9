"""Sending a long download piece by piece. Under ASGI, Django would gather an ordinary iterator whole."""

from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.http import StreamingHttpResponse


def stream(pieces: Iterator[str], content_type: str) -> StreamingHttpResponse:
    async def each_piece() -> AsyncIterator[bytes]:
        take_next = sync_to_async(lambda: next(pieces, None))
        while (piece := await take_next()) is not None:
            yield piece.encode()

    return StreamingHttpResponse(each_piece(), content_type=content_type, headers={"Cache-Control": "no-store"})


def download(pieces: Iterator[str], content_type: str, file_name: str) -> StreamingHttpResponse:
    response = stream(pieces, content_type)
    response["Content-Disposition"] = f'attachment; filename="{file_name}"'
    return response
