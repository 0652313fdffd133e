"""docs/extending.md and docs/notebook.md, followed as they are written."""

import json
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import cloze as api

ROOT = Path(__file__).parents[2]
DOCUMENT = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}TABLE\end{document}"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """A folder with the wheel unpacked in it."""
    folder = tmp_path_factory.mktemp("wheel")
    shutil.copytree(
        ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "__pycache__", "data", "runs", "build")
    )
    shutil.copytree(ROOT / "cloze/data", folder / "source/cloze/data")
    build = ["wheel", "--quiet", "--no-deps", "--no-build-isolation", "--no-index", "./source"]
    subprocess.run([sys.executable, "-m", "pip", *build], cwd=folder, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as archive:
        archive.extractall(folder / "installed")
    return folder / "installed"


@pytest.fixture(scope="module")
def echo(cloze, wheel, code_blocks, tmp_path_factory):
    """The folder in which a researcher has run the perspective of the docs."""
    researcher = type(cloze)(tmp_path_factory.mktemp("researcher"))
    (researcher.folder / "mine.py").write_text(code_blocks("extending.md", "python")[0])
    (researcher.folder / "echo.flags").write_text(code_blocks("extending.md", "text")[0])
    _, *arguments = shlex.split(code_blocks("extending.md", "sh")[0])
    researcher(*arguments, env={"PYTHONPATH": str(wheel)})
    return researcher


def test_a_perspective_runs_over_three_seeds_against_the_papers_model(echo):
    rows = echo.rows(echo.folder / "runs/echo.json")
    assert len({result["model"] for row in rows.values() for result in row["seeds"]}) == 6
    low, high = rows["MPNet + Echo"]["difference_interval"]
    assert low <= rows["MPNet + Echo"]["difference"] <= high
    assert r"$\pm$" in (echo.folder / "runs/echo.tex").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_its_table_compiles_and_so_does_one_with_awkward_names(echo, call):
    names = ["[50% of #1 & _x_]", r"*a\b{ ~^$ <|>", "β = 0.5, naïve", "A name that is wider than the page " * 3]
    call(
        "train", "--dataset=sample/questions", *(f"--row={name}: model=random" for name in names), "--title=100% & more"
    )
    tables = [path.read_text(encoding="utf-8") for path in (echo.folder / "runs/echo.tex", Path("runs/results.tex"))]
    assert "Against MPNet" in tables[0]
    Path("paper.tex").write_text(DOCUMENT.replace("TABLE", "\n".join(tables)), encoding="utf-8")
    latex = subprocess.run(["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"], capture_output=True)
    assert latex.returncode == 0, latex.stdout
    assert b"Overfull" not in latex.stdout


def test_a_model_imports_outside_code_only_with_consent(echo):
    model = f"--model=runs/{echo.rows(echo.folder / 'runs/echo.json')['MPNet + Echo']['model']}"
    with (echo.folder / "mine.py").open("a") as file:
        file.write("open('imported', 'w').close()\n")
    assert "--trust_code" in echo("evaluate", model, "--dataset=sample/questions", fails=True).err
    assert not (echo.folder / "imported").exists()
    assert "% of 21" in echo("evaluate", model, "--dataset=sample/questions", "--trust_code").out


def test_a_kind_runs_and_an_edit_to_it_or_to_its_helper_makes_a_new_run(cloze, code_blocks, tmp_path):
    researcher = type(cloze)(tmp_path)
    (tmp_path / "prior.py").write_text(code_blocks("extending.md", "python")[1] + "import helper\n")
    _, *arguments = shlex.split(code_blocks("extending.md", "sh")[1])
    mixture = "--row=Mixed: model=interpolation parts=Prior,Prior"
    models = []
    for helper in ("SIZE = 1", "SIZE = 22"):
        (tmp_path / "helper.py").write_text(helper)
        researcher(*arguments, mixture, "--smoothing=2")
        rows = researcher.rows(tmp_path / "runs/results.json")
        models.append(rows["Prior"]["model"])
    assert rows["Prior"]["settings"]["smoothing"] == 2 and models[0] != models[1]
    for row in rows.values():  # a part needs consent too
        with pytest.raises(api.ClozeError, match=r"'prior\.Prior'.*trust_code"):
            api.load(tmp_path / "runs" / row["model"])


@pytest.mark.parametrize(
    ("name", "method", "message"),
    [
        ("flat", "def call(self, counts): return counts[..., 0, 0]", "it returns (2, 3)"),
        ("window", "def call(self, states): return states", "it returns (2, 11, 256)"),
        ("unknown", "def call(self, real): return real", "asks for 'real'"),
        ("broken", "def call(self, counts): return 1 / 0", "division by zero"),
    ],
)
def test_a_faulty_perspective_is_named_before_any_data_is_prepared(call, name, method, message):
    Path(f"{name}.py").write_text(f"from cloze.layers import Perspective\nclass Mine(Perspective):\n    {method}")
    arguments = ["--flagfile=experiments/demo.flags", "--rows=MPNet", f"--perspectives={name}.Mine"]
    error = call("train", *arguments, fails=True).err
    assert f"'{name}.Mine'" in error and message in error
    assert not Path("cache").exists()


def test_the_notebook_page(call, code_blocks):
    names = {}
    for block in code_blocks("notebook.md", "python"):
        exec(block, names)
    first, last = names["history"].history["loss"]
    assert last < first
    inputs, _ = next(iter(names["stream"]))
    np.testing.assert_allclose(names["reloaded"](inputs), names["network"](inputs), atol=1e-5)


def test_constructed_examples_read_back_as_an_exam(call, code_blocks, sample):
    _, *arguments = shlex.split(code_blocks("notebook.md", "sh")[0])
    lines = call(*arguments, "--blanks_per_window=3").out
    passages = api.parse(lines)
    texts = ["".join(passage.filled().lower().split()) for passage in sample["train"]]
    assert len(passages) == 5 and max(len(json.loads(line)["answers"]) for line in lines.splitlines()) > 1
    assert all(any("".join(passage.filled().split()) in text for text in texts) for passage in passages)
