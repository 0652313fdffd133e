"""Makes runs.tar.xz: what release 0.1.0 stores for kinds.flags. Run it with that release (commit 34375b9) installed."""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def train(output_dir, *flags):
    command = [sys.executable, "-m", "cloze.train", "--flagfile=kinds.flags", f"--output_dir={output_dir}", *flags]
    subprocess.run(command, cwd=HERE, check=True)


def is_kept(member):
    unwanted = ("tfevents", ".locks", ".npz", ".md")
    needed = ("weights.npz", "checkpoint.npz", "cca.npz")
    if member.name.endswith(needed) or not any(part in member.name for part in unwanted):
        return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)
    return None


def main():
    with tempfile.TemporaryDirectory() as scratch:
        runs = Path(scratch, "runs")
        train(runs)

        # A run of 10 steps ends with the checkpoint that a run of 20 has half-way.
        train(Path(scratch, "half"), "--rows=mpnet", "--max_steps=10")
        half_run = Path(scratch, "half", json.loads(Path(scratch, "half/kinds.json").read_text())["rows"][0]["model"])
        shutil.copy(half_run.with_name("checkpoint.npz"), runs / "half-way-checkpoint.npz")

        with tarfile.open(HERE / "runs.tar.xz", "w:xz") as archive:
            archive.add(runs, "runs", filter=is_kept)


if __name__ == "__main__":
    main()
