"""Turns an exception into a report's `error`."""

import contextlib
import errno
import itertools
from collections.abc import Iterator

from ._fit import cut
from ._libraries import READERS, Members, as_text, attribute, pairs
from ._scrub import Scrubber

_MAX_CHAIN = 8
_MAX_TEXT = 8000
_MAX_CAUSE = 2000
_LONG_MEMBERS = {"body": 48_000, "stderr": 48_000, "stdout": 48_000}
_LIBRARIES = ("httpx", "httpcore", "requests", "urllib", "openai", "anthropic", "botocore", "psycopg", "grpc")


def causes(error: BaseException, *, writes: bool, outside: BaseException | None) -> list[BaseException]:
    """Lists an error and what led to it, outermost first.

    An exception that was merely being handled may be an earlier, unrelated failure. A 429
    there must not pass for proof that a write was refused, so for writes only `raise … from`
    counts. `outside` is what the guard's caller was handling, which never counts.
    """
    chain = [error]
    guessing = not writes
    while len(chain) < _MAX_CHAIN:
        package, context = type(error).__module__, error.__context__
        guessing = guessing and not package.startswith(_LIBRARIES) and not isinstance(error, OSError)
        # These two raise their own error in place of the socket's, without naming it as the cause.
        hidden = (package.startswith("httpcore") and isinstance(context, OSError)) or (
            package.startswith("botocore") and context is _keyword(error, "error")
        )
        behind = error.__cause__
        if behind is None and (hidden or (guessing and not error.__suppress_context__)):
            behind = context
        if behind is None and len(members := _grouped(error)) == 1:
            behind = members[0]
        if behind is None or behind is outside or any(behind is seen for seen in chain):
            break
        chain.append(error := behind)
    return chain


def is_one_of_several(chain: list[BaseException]) -> bool:
    """Tells whether the tool did things side by side, so that its failure says nothing of the others."""
    own = itertools.takewhile(lambda error: not type(error).__module__.startswith(_LIBRARIES), chain)
    return any(_grouped(error) for error in own)


def describe(chain: list[BaseException]) -> Members:
    """Takes the codes of the outermost exception that has any, and every message."""
    scrubber = _scrubber(chain)
    links = [(error, _read(error)) for error in chain]
    members = dict(next((found for _, found in links if found), {}))
    messages = [(_type_name(error), found.get("message", _message(error))) for error, found in links]
    messages += [(_type_name(error), _message(error)) for error in _siblings(chain)]

    members["exception"], members["message"] = messages[0]
    members.setdefault("errno", _errno(chain))
    described: Members = {}
    for name, value in members.items():
        if isinstance(value, str):
            clean = scrubber.body if name == "body" else scrubber.message
            value = cut(clean(value), _LONG_MEMBERS.get(name, _MAX_TEXT))
        elif isinstance(value, dict):
            value = {header: scrubber.message(text) for header, text in value.items()}
        elif not isinstance(value, int):
            continue
        if value not in ("", {}):
            described[name] = value
    if len(messages) > 1:
        described["causes"] = [
            cut(f"{kind}: {scrubber.message(text)}", _MAX_CAUSE) for kind, text in messages[1:]
        ]
    return described


def _read(error: BaseException) -> Members:
    for reader in READERS:
        # An exception that only resembles a library's is still reported, by its message.
        with contextlib.suppress(Exception):
            if members := reader(error):
                return members
    return {}


def _scrubber(chain: list[BaseException]) -> Scrubber:
    scrubber = Scrubber()
    for error in (*chain, *_siblings(chain)):
        for owner in (attribute(error, "request"), attribute(error, "response", "request")):
            with contextlib.suppress(Exception):
                scrubber.learn_url(as_text(attribute(owner, "url")))
                scrubber.learn_credentials(pairs(attribute(owner, "headers")))
    return scrubber


def _keyword(error: BaseException, name: str) -> object:
    keywords = attribute(error, "kwargs")
    return keywords.get(name) if isinstance(keywords, dict) else None


def _grouped(error: BaseException) -> tuple[BaseException, ...]:
    members = attribute(error, "exceptions")
    return members if isinstance(members, tuple) else ()


def _siblings(chain: list[BaseException]) -> Iterator[BaseException]:
    members = _grouped(chain[-1])
    yield from (member for member in members[:_MAX_CHAIN] if isinstance(member, BaseException))


def _errno(chain: list[BaseException]) -> str | None:
    for error in chain:
        # ssl and the resolver put numbers of their own in `errno`.
        if isinstance(error, OSError) and type(error).__module__ == "builtins" and error.errno is not None:
            return errno.errorcode.get(error.errno) if isinstance(error.errno, int) else None
    return None


def _type_name(error: BaseException) -> str:
    kind = type(error)
    package = kind.__module__.partition(".")[0]
    return kind.__name__ if package in ("builtins", "__main__") else f"{package}.{kind.__name__}"


def _message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""
