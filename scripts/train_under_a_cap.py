"""Times SemiMPNet's training with all the memory that it wants, and then under two caps.

The first leaves the index a third of its size. The second gives the whole process that much.

On Linux, run it in a memory cgroup of its own, and name the file that holds that group's limit: memory.max, or
memory.limit_in_bytes in version 1. No other process may have the index open. Flags of `cloze train` follow.

python scripts/train_under_a_cap.py LIMIT_FILE DATA_DIR CACHE_DIR --ngram_corpus=a+b --flagfile=flags/fast.flags
"""

import os
import sys
from pathlib import Path

import psutil

from cloze.commands.common import rows
from cloze.data.catalog import Catalog
from cloze.data.store import Store
from cloze.tensorflow_setup import import_tensorflow

SECONDS = 4


def main(limit_file: str, data_dir: str, cache_dir: str, *flags: str) -> None:
    import_tensorflow()
    from cloze.benchmarks.measure import rates
    from cloze.benchmarks.networks import Contender

    experiment = rows.from_arguments("--flagfile=experiments/table4.flags", *flags)
    settings = experiment.select(["SemiMPNet"])[-1].settings
    store = Store(Catalog(Path(data_dir), Path(cache_dir)), experiment.dataset)
    files = list(store.index(settings.inputs()["ngrams"].folder(store)).folder.iterdir())
    index_bytes = sum(file.stat().st_size for file in files)
    for file in files:  # a page counts against the group that has read it from the disk
        with file.open("rb") as opened:
            os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    work = {"training": Contender(settings, store).train}
    free_rate = rates(work, SECONDS)["training"]
    memory = psutil.Process().memory_info()
    private_bytes = memory.rss - memory.shared
    print(f"Index: {index_bytes / 1e9:.2f} GB. Private memory: {private_bytes / 1e9:.2f} GB.")
    print(f"No cap: {free_rate:,.0f} questions/s", flush=True)

    for cap in (private_bytes + index_bytes // 3, index_bytes // 3):
        try:
            Path(limit_file).write_text(str(cap), encoding="ascii")
        except OSError as error:
            sys.exit(f"The process cannot be capped at {cap / 1e9:.2f} GB: {error}")
        rate = rates(work, SECONDS)["training"]
        print(f"Capped at {cap / 1e9:.2f} GB: {rate:,.0f} questions/s, {rate / free_rate:.0%}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
