"""A minimal load generator. It shares the server's cores, so it parses as little as it can."""

import asyncio
import re
import time
from collections.abc import Sequence
from http.client import HTTPException

CONTENT_LENGTH_PATTERN = re.compile(rb"\r\ncontent-length: (\d+)", re.IGNORECASE)
RESPONSE_TIMEOUT_SECONDS = 60
READ_BUFFER_BYTES = 2**22


def count_responses(
    port: int, urls: Sequence[str], connection_count: int, duration_seconds: float
) -> int:
    """Request `urls` in rotation on each loopback connection, without a pause, with gzip.

    Return the number of responses. Raise on a status other than 200, a disconnect or a timeout.
    """
    template = "GET {} HTTP/1.1\r\nHost: 127.0.0.1:{}\r\nAccept-Encoding: gzip\r\n\r\n"
    requests = [template.format(url, port).encode() for url in urls]
    deadline = time.monotonic() + duration_seconds

    async def run_connection(first_index: int) -> int:
        reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=READ_BUFFER_BYTES)
        response_count = 0
        while time.monotonic() < deadline:
            index = (first_index + response_count) % len(urls)
            writer.write(requests[index])
            head = await reader.readuntil(b"\r\n\r\n")
            if not head.startswith(b"HTTP/1.1 200"):
                raise HTTPException(f"{head.splitlines()[0].decode()} for {urls[index]}")
            await reader.readexactly(int(CONTENT_LENGTH_PATTERN.search(head)[1]))
            response_count += 1
        writer.close()
        return response_count

    async def run_connections() -> int:
        async with asyncio.timeout(duration_seconds + RESPONSE_TIMEOUT_SECONDS):
            return sum(await asyncio.gather(*map(run_connection, range(connection_count))))

    return asyncio.run(run_connections())
