"""Imports point one way."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
TOP_TO_BOTTOM = "commands benchmarks web writing experiment reports models training layers data ngrams text exams"
ENTRY_POINTS = {"cloze.__main__", "cloze.train", "cloze.notebook", "cloze.tfds"}


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


PATHS = {module_name(path): path for path in (ROOT / "cloze").rglob("*.py")}


def imports_of(module):
    """Wherever they stand, in functions too."""
    for node in ast.walk(ast.parse(PATHS[module].read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in PATHS)
        elif isinstance(node, ast.ImportFrom) and node.module in PATHS:
            for alias in node.names:
                yield f"{node.module}.{alias.name}" if f"{node.module}.{alias.name}" in PATHS else node.module


IMPORTS = {module: set(imports_of(module)) for module in PATHS}


def depth(module):
    if module in ENTRY_POINTS:
        return -1
    if module == "cloze":  # the public calls
        return depth("cloze.models")
    packages = TOP_TO_BOTTOM.split()
    name = module.split(".")[1]
    assert name in packages or PATHS[f"cloze.{name}"].name != "__init__.py", f"give {name} a place in the order"
    return packages.index(name) if name in packages else len(packages)


def test_a_package_imports_only_those_below_it():
    upward = [(module, other) for module in IMPORTS for other in IMPORTS[module] if depth(other) < depth(module)]
    assert upward == []


def test_there_is_no_circle_of_imports():
    assert len(list(graphlib.TopologicalSorter(IMPORTS).static_order())) == len(PATHS)


def test_flags_stop_at_the_commands():
    users = [module for module, path in PATHS.items() if "from absl import" in path.read_text(encoding="utf-8")]
    assert users and all(module.startswith("cloze.commands.") for module in users)


def test_importing_cloze_loads_neither_tensorflow_nor_flags():
    program = "import sys, cloze; print(sorted({'tensorflow', 'keras', 'absl'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"
