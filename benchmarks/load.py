"""A lean HTTP load generator, so that the cores go to the server. It needs only the standard library."""

import asyncio
import json
import re
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack
from typing import NamedTuple

_LENGTH = re.compile(rb"content-length: (\d+)", re.I)
_LONGEST_SECONDS = 600


class Answer(NamedTuple):
    request: bytes
    status: int
    seconds: float
    body: bytes


class Load(NamedTuple):
    answers: list[Answer]
    seconds: float

    def percentile(self, share: float) -> float:
        times = sorted(answer.seconds for answer in self.answers)
        return times[min(int(share * len(times)), len(times) - 1)]


def request(target: str, credential: str, body: object = None, method: str = "POST") -> bytes:
    """`credential` is a whole header line. The `method` is for a request with a body."""
    content = b"" if body is None else json.dumps(body).encode()
    lines = [f"{method if content else 'GET'} {target} HTTP/1.1", "Host: 127.0.0.1", credential]
    lines += ["Content-Type: application/json", f"Content-Length: {len(content)}"] if content else []
    return "\r\n".join([*lines, "", ""]).encode() + content


def send(port: int, requests: Sequence[bytes], connections: int = 1, rate: float | None = None) -> Load:
    """As fast as they are answered, or at a steady `rate`.

    At a rate, each time counts from when the request was due, so a stall is charged to all that it delays.
    """
    return asyncio.run(asyncio.wait_for(_send(port, requests, connections, rate), _LONGEST_SECONDS))


async def _send(port: int, requests: Sequence[bytes], connections: int, rate: float | None) -> Load:
    waiting, answers = enumerate(requests), []

    async def work(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        for number, message in waiting:
            due = started + number / rate if rate else time.perf_counter()
            if rate and (early := due - time.perf_counter()) > 0:
                await asyncio.sleep(early)
            writer.write(message)
            head = await reader.readuntil(b"\r\n\r\n")
            length = _LENGTH.search(head)
            body = await reader.readexactly(int(length[1])) if length else await _chunks(reader, head)
            answers.append(Answer(message, int(head[9:12]), time.perf_counter() - due, body))

    async with AsyncExitStack() as opened:
        streams = [await asyncio.open_connection("127.0.0.1", port) for _ in range(connections)]
        for _, writer in streams:
            opened.callback(writer.close)
        started = time.perf_counter()
        await asyncio.gather(*(work(*pair) for pair in streams))
        return Load(answers, time.perf_counter() - started)


async def _chunks(reader: asyncio.StreamReader, head: bytes) -> bytes:
    body, more = b"", b"transfer-encoding: chunked" in head.lower()
    while more:
        size = int(await reader.readline(), 16)
        body, more = body + (await reader.readexactly(size + 2))[:-2], size > 0
    return body
