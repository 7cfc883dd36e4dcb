"""Checked by mypy, not run: a guard keeps its function's types."""

from typing_extensions import assert_type

import recourse


@recourse.guard(side_effects="none")
def count(word: str, *, limit: int = 3) -> int:
    return min(len(word), limit)


@recourse.guard(side_effects="write", fallbacks=[count])
async def store(word: str) -> int:
    return len(word)


async def use() -> None:
    assert_type(count("a", limit=1), int)
    assert_type(await store("a"), int)
    # Strict mode fails on an ignore that is not needed.
    count(1)  # type: ignore[arg-type]
    recourse.guard()  # type: ignore[call-arg]
    recourse.guard(side_effects="maybe")  # type: ignore[arg-type]
