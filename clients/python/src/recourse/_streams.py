"""Finds the arguments that one try uses up, so that a retry would send less than the caller gave."""

from collections.abc import AsyncIterator, Iterable, Iterator
from itertools import islice

# Every call pays for the search. This reaches requests' files={"name": ("a.txt", file)}.
_MAX_DEPTH = 3
_MAX_VALUES = 1000


def holds_stream(arguments: Iterable[object]) -> bool:
    level, left = list(arguments), _MAX_VALUES
    for _ in range(_MAX_DEPTH + 1):
        inner: list[object] = []
        for value in level:
            if isinstance(value, dict):
                inner += islice(value.values(), left - len(inner))
            elif isinstance(value, list | tuple):
                inner += value[: left - len(inner)]
            elif _is_stream(value):
                return True
        level, left = inner, left - len(inner)
    return False


def _is_stream(value: object) -> bool:
    wraps_file = type(value).__module__ == "tempfile" and hasattr(value, "read")
    return wraps_file or isinstance(value, Iterator | AsyncIterator)
