"""Runs passes of a model side by side, which uses the cores better than splitting each pass between them."""

import concurrent.futures
from collections.abc import Callable, Sequence

from cloze import processor, progress


def side_by_side[Item, Result](
    description: str | None, function: Callable[[Item], Result], items: Sequence[Item], unit: str
) -> list[Result]:
    """The function's result for each item, in order. Slow work that has a description gets a progress bar."""
    pool = concurrent.futures.ThreadPoolExecutor(processor.cores())
    try:
        results = pool.map(function, items)
        if description is None:
            return list(results)
        return list(progress.bar(description, results, total=len(items), unit=f" {unit}", delay=3, leave=False))
    finally:
        pool.shutdown(cancel_futures=True)  # or Ctrl+C would wait for all the rest
