"""Kills, full disks, damaged files and hostile ones."""

import errno
import io
import os
import pickle
import random
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import cloze as api
from cloze import ClozeError, storage
from cloze.data.documents import read_documents
from cloze.data.tokenising import tokenise
from cloze.text.corpus import Corpus

BUILD = """
import os, random, signal, sys, threading, time, tqdm
from pathlib import Path
from cloze import storage
from cloze.text.corpus import Corpus
from cloze.ngrams.build import build_index

def build(root):
    make = lambda to: build_index(Corpus.load(Path("corpus")), to, 2000)
    return storage.Cache(Path(root)).entry("index", 0, make, resumable=True)

tqdm.tqdm.set_lock(threading.RLock())  # its own lock is shared with forks, and one may be killed while it holds it
build("warm")
start, whole = time.monotonic(), build("whole")
seconds, kills, rng = time.monotonic() - start, 0, random.Random(0)
while kills < 20:
    root = f"killed{kills}-{rng.random()}"
    if not (child := os.fork()):
        build(root)
        os._exit(0)
    time.sleep(rng.random() * seconds)
    os.kill(child, signal.SIGKILL)
    kills += os.waitpid(child, 0)[1] != 0
    assert all(file.read_bytes() == (whole / file.name).read_bytes() for file in build(root).iterdir())
print("same", kills)
"""


@pytest.fixture
def corpus(tmp_path):
    rng, folder = random.Random(0), tmp_path / "corpus"
    folder.mkdir()
    tokenise("", [" ".join(map(str, rng.choices(range(50), k=9000)))], 0, folder)
    return folder


def test_an_index_killed_at_twenty_random_moments_ends_the_same(corpus):
    run = subprocess.run([sys.executable, "-c", BUILD], cwd=corpus.parent, capture_output=True, text=True, timeout=200)
    assert run.stdout == "same 20\n", run.stderr


def test_a_full_disk_is_named_and_the_old_file_stays(tmp_path):
    storage.write_text(tmp_path / "table.json", "old")
    with pytest.raises(ClozeError, match=r"table\.json.*disk space"), storage.atomic(tmp_path / "table.json") as new:
        new.write_text("ha")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["corpus.json", "tokens.bin", "words.txt"])
def test_only_a_damaged_cache_entry_is_recommended_for_deletion(corpus, tmp_path, name):
    os.truncate(corpus / name, 10)
    entry = storage.Cache(tmp_path).entry("corpus", 0, lambda to: shutil.copytree(corpus, to, dirs_exist_ok=True))
    with pytest.raises(ClozeError, match=f"Delete {entry},"):
        Corpus.load(entry)
    with pytest.raises(ClozeError) as error:
        Corpus.load(corpus)
    assert "Delete" not in str(error.value)


def test_an_archive_cannot_write_anywhere(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    monkeypatch.chdir(tmp_path / "in")
    with tarfile.open("text.tar", "w") as tar:
        for name in ("../escaped.txt", f"{tmp_path}/absolute.txt", "fine.txt"):
            entry = tarfile.TarInfo(name)
            entry.size = 4
            tar.addfile(entry, io.BytesIO(b"text"))
    assert list(read_documents(tmp_path / "in" / "text.tar")) == ["text"]
    assert {path.name for path in tmp_path.rglob("*")} == {"in", "text.tar"}


@pytest.mark.parametrize("name", ["matrix.npy", "weights.npz"])
def test_a_model_cannot_run_code(demo, tmp_path, name):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    model = shutil.copytree(demo.folder / demo.rows["MPNet"]["model"], tmp_path / "model")
    (model / name).write_bytes(pickle.dumps(Payload()))
    with pytest.raises(ClozeError, match="Cannot read"):
        api.load(model)
    assert not (tmp_path / "ran").exists()


def test_a_damaged_checkpoint_is_named_and_kept(call, demo):
    run = (demo.folder / demo.rows["MPNet"]["model"]).parent
    checkpoint = Path("damaged", run.name, "checkpoint.npz")
    checkpoint.parent.mkdir(parents=True)
    checkpoint.write_bytes((run / checkpoint.name).read_bytes()[:1000])
    message = call("train", *demo.arguments, "--output_dir=damaged", "--rows=MPNet", fails=True).err
    assert "checkpoint.npz" in message and "from the start" in message and checkpoint.stat().st_size == 1000
