"""Reads the exceptions of common libraries by their shape, without importing them.

Each reader returns members of a report's `error`, or None if the exception is not its kind.
"""

import json
import re
import shlex
import subprocess
from collections.abc import Callable, Mapping
from typing import Any

from ._scrub import scrub_command, scrub_output

Members = dict[str, Any]

# Only reply headers that bear on a verdict are sent. Others hold cookies and signed URLs.
_TELLING_HEADER = re.compile(
    r"retry|rate-?limit|quota|error|request-?id|^(?:date|content-type|grpc-status|cf-mitigated)$"
)
_MAX_HEADERS = 40
_MAX_HEADER = 256
_RETRY_INFO = re.compile(rb"google\.rpc\.RetryInfo\x12.\x0a(.)", re.DOTALL)


def attribute(value: object, *path: str) -> Any:
    """Follows attributes, or returns None. Some are properties that raise when unset."""
    try:
        for name in path:
            value = getattr(value, name)
    except Exception:
        return None
    return value


def as_text(value: object) -> str:
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def pairs(headers: Any) -> list[tuple[str, str]]:
    items = headers.items() if hasattr(headers, "items") else headers or ()
    return [(as_text(name).lower(), as_text(value)) for name, value in items]


def _telling(headers: object) -> dict[str, str]:
    kept = [(name, value) for name, value in pairs(headers) if _TELLING_HEADER.search(name)]
    return {name[:_MAX_HEADER]: value[:_MAX_HEADER] for name, value in kept[:_MAX_HEADERS]}


def _read_http(error: BaseException) -> Members | None:
    """requests, httpx, openai and anthropic, and others that have a status, like urllib and aiohttp."""
    response = attribute(error, "response")
    statuses = (attribute(owner, name) for owner in (response, error) for name in ("status_code", "status"))
    status = next((status for status in statuses if isinstance(status, int) and 100 <= status < 600), None)
    # The public `content` of requests would download a streamed body, however long that takes.
    body = attribute(response, "_content") or attribute(error, "body")
    if isinstance(body, dict | list):
        body = json.dumps(body, default=str, ensure_ascii=False)
    if not isinstance(body, str | bytes):
        body = None
    if status is None and not (body and attribute(error, "request")):  # An error inside a stream has none.
        return None
    headers = attribute(response, "headers") or attribute(error, "headers")
    return {"status": status, "headers": _telling(headers), "body": as_text(body)}


def _read_botocore(error: BaseException) -> Members | None:
    response = attribute(error, "response")
    if not isinstance(response, Mapping) or "Error" not in response:
        return None
    metadata = response.get("ResponseMetadata", {})
    return {
        "status": metadata.get("HTTPStatusCode"),
        "headers": _telling(metadata.get("HTTPHeaders")),
        "code": response["Error"].get("Code"),
    }


def _read_database(error: BaseException) -> Members | None:
    state = attribute(error, "sqlstate") or attribute(error, "pgcode")
    return {"sqlstate": state} if isinstance(state, str) else None


def _read_grpc(error: Any) -> Members | None:
    if not all(callable(attribute(error, name)) for name in ("code", "details", "trailing_metadata")):
        return None
    trailers = list(error.trailing_metadata() or ())
    details = next((value for name, value in trailers if name == "grpc-status-details-bin"), b"")
    return {
        "grpc_code": error.code().name,
        "message": error.details() or "",  # str(error) adds the peer's address and debugging text
        "headers": _telling(pair for pair in trailers if not pair[0].endswith("-bin")),
        "retry_after_ms": _retry_info_ms(details),
    }


def _retry_info_ms(status: bytes) -> int | None:
    """Finds RetryInfo in an encoded google.rpc.Status. Its Duration is two varints, each after a tag."""
    found = _RETRY_INFO.search(status)
    if not found:
        return None
    duration = status[found.end() :][: found[1][0]]
    fields = {
        tag: sum((byte & 0x7F) << (7 * place) for place, byte in enumerate(varint))
        for tag, varint in re.findall(rb"([\x08\x10])([\x80-\xff]{0,9}[\x00-\x7f])", duration)
    }
    return fields.get(b"\x08", 0) * 1000 - (-fields.get(b"\x10", 0) // 1_000_000)


def _read_process(error: BaseException) -> Members | None:
    if isinstance(error, subprocess.CalledProcessError):
        members: Members = {"exit_code": error.returncode, "message": ""}  # str(error) repeats the command
    elif isinstance(error, subprocess.TimeoutExpired):
        members = {"message": f"Command timed out after {error.timeout:g} seconds"}
    else:
        return None
    words = error.cmd
    command = shlex.join(map(as_text, words)) if isinstance(words, list | tuple) else as_text(words)
    stream, output = ("stderr", error.stderr) if error.stderr else ("stdout", error.stdout)
    return {**members, "command": scrub_command(command), stream: scrub_output(command, as_text(output))}


READERS: tuple[Callable[[BaseException], Members | None], ...] = (
    _read_process,
    _read_grpc,
    _read_botocore,
    _read_database,
    _read_http,
)
