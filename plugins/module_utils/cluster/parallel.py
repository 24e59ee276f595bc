"""Makes several requests at once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from .transport import PARALLEL_REQUESTS

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def in_parallel(ask: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
    """The answers, in order. After a failure or an interruption, the requests under way are not waited for."""
    pool = ThreadPoolExecutor(PARALLEL_REQUESTS)
    try:
        yield from pool.map(ask, items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
