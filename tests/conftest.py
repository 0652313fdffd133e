import http.server
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import types
from pathlib import Path

import hypothesis
import pytest

from cloze.__main__ import main as cloze_main
from cloze.data import datasets
from cloze.tensorflow_setup import import_tensorflow
from cloze.text.corpus import Corpus, join
from cloze.text.tokenizer import Tokenizer

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "cloze" / "sample"

hypothesis.settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis.settings.load_profile("quick")
if "TF_XLA_FLAGS" not in os.environ:  # workers and commands inherit it, so each kernel is compiled once
    COMPILED = tempfile.TemporaryDirectory(prefix="cloze-xla-")
    os.environ["TF_XLA_FLAGS"] = f"--tf_xla_persistent_cache_directory={COMPILED.name}"
import_tensorflow()


@pytest.fixture(scope="session")
def sample():
    return datasets.read_splits(SAMPLE / "questions")


@pytest.fixture(scope="session")
def corpus_of():
    def make(*texts):
        tokenizer = Tokenizer()
        tokens = join(map(tokenizer.encode, texts))
        return Corpus(tokenizer.words, tokens)

    return make


@pytest.fixture(scope="session")
def shared():
    """The folder that CLOZE_TEST_DATA names. Its data/ is a --data_dir with the real datasets."""
    if not os.environ.get("CLOZE_TEST_DATA"):
        pytest.skip("needs the real data: set CLOZE_TEST_DATA to a folder that holds data/CLOTH.zip and the rest")
    return Path(os.environ["CLOZE_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def hub():
    if not os.environ.get("CI"):
        pytest.skip("downloads a model from the Hugging Face hub; set CI=true to run it")


class Cloze:
    """Runs the real commands in a subprocess, outside the checkout and with a cache of their own."""

    def __init__(self, folder):
        self.folder = folder

    def start(self, *arguments, env=None, module="cloze", **options):
        hub_cache = os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
        env = os.environ | {"XDG_CACHE_HOME": str(self.folder / "cache"), "HF_HOME": hub_cache} | (env or {})
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.PIPE, "text": True}
        line = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.Popen(line, cwd=self.folder, env=env, **pipes, **options)

    def __call__(self, *arguments, stdin="", fails=False, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(stdin, timeout=400)
        assert (process.returncode != 0) == fails, err
        assert "Traceback" not in err, err
        return types.SimpleNamespace(out=out, err=err)

    @staticmethod
    def rows(path):
        return {row["name"]: row for row in json.loads(path.read_text())["rows"]}


@pytest.fixture(scope="session")
def cloze(tmp_path_factory):
    return Cloze(tmp_path_factory.mktemp("commands"))


@pytest.fixture(scope="session")
def demo(cloze):
    """A short run of the demo experiment."""
    pytest.importorskip("kenlm", reason="the demo has a Kneser-Ney row, and `cloze install_kenlm` has not been run")
    arguments = ["--flagfile=experiments/demo.flags", "--max_steps=40", "--validate_every=10", "--output_dir=demo"]
    run = cloze(*arguments, module="cloze.train")
    folder = cloze.folder / "demo"
    return types.SimpleNamespace(arguments=arguments, folder=folder, rows=cloze.rows(folder / "demo.json"), **vars(run))


@pytest.fixture
def server():
    """A web server on loopback. `files` maps paths to bodies; it cuts those in `broken` short."""
    state = types.SimpleNamespace(files={}, broken=set(), asked=[])

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            if self.path not in state.files:
                return self.send_error(404)
            body = state.files[self.path]
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return self.wfile.write(body[: len(body) // 2] if self.path in state.broken else body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        state.url = f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield state
        httpd.shutdown()


@pytest.fixture
def call(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, which saves its start-up, in an empty folder and with a cache of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface")))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["cloze", *map(str, arguments)])
        capsys.readouterr()
        message = ""
        try:
            cloze_main()
        except SystemExit as stop:
            message = str(stop.code)
        out, err = capsys.readouterr()
        assert bool(message) == fails, message or err
        return types.SimpleNamespace(out=out, err=err + message)

    run.rows = lambda name="runs/results.json": Cloze.rows(tmp_path / name)
    return run


@pytest.fixture
def no_export(monkeypatch):
    """Spares a test that trains in this process the seconds that it takes to export a graph."""

    def refuse(traced):
        raise RuntimeError("not in this test")

    monkeypatch.setattr("cloze.models.inference.export._convert", refuse)


@pytest.fixture(scope="session")
def code_blocks():
    """The fenced blocks of a page of the docs that are in one language."""

    def read(page, language):
        text = (ROOT / "docs" / page).read_text(encoding="utf-8")
        return re.findall(rf"^```{language}\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)

    return read
