"""A digest of the code that decides a run's result, so that an edit to it makes another run.

It covers a kind's folder, the modules that its settings name, and all that these import of the packages below.
Comments, docstrings and layout do not count. Nor does the code that prepares data, as the key has the data's digest.
"""

import ast
import functools
import importlib.util
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

from cloze import storage

_DECIDING_PACKAGES = ("cloze.models", "cloze.layers", "cloze.training", "cloze.ngrams", "cloze.text")
_OTHER_KINDS = ("cloze.models.kinds", "cloze.models.saved", "cloze.models.solver")  # these lead to every kind
_LIBRARIES = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")]


def code_version(modules: Sequence[str]) -> str:
    """A package among the `modules` counts with every file in it."""
    texts: dict[str, str] = {}
    for module in modules:
        spec = importlib.util.find_spec(module)
        if not spec or not spec.origin:
            continue
        origin = Path(spec.origin).resolve()
        is_package = spec.submodule_search_locations is not None
        root = origin.parents[module.count(".") + is_package]
        for path in origin.parent.rglob("*") if is_package else [origin]:
            if path.suffix in (".py", ".json"):
                _add(path, root, texts)
    return storage.digest(texts)


def _add(path: Path, root: Path, texts: dict[str, str]) -> None:
    """Adds a file, and those under the same import `root` that it imports."""
    relative = path.relative_to(root)
    if relative.as_posix() in texts:
        return
    if path.suffix != ".py":
        texts[relative.as_posix()] = path.read_text(encoding="utf-8")
        return
    texts[relative.as_posix()], imported = _parse(path, ".".join(relative.parent.parts))
    for module in imported:
        if _decides_results(module, relative.parts[0], root):
            stem = root.joinpath(*module.split("."))
            for candidate in (stem.with_suffix(".py"), stem / "__init__.py"):
                if candidate.is_file():
                    _add(candidate, root, texts)


def _decides_results(module: str, importing_package: str, root: Path) -> bool:
    package = module.partition(".")[0]
    if package == "cloze":
        return module.startswith(_DECIDING_PACKAGES) and module not in _OTHER_KINDS
    return package == importing_package or (importing_package != "cloze" and root not in _LIBRARIES)


@functools.cache
def _parse(path: Path, package: str) -> tuple[str, list[str]]:
    """The file's code without comments or docstrings, and the modules that it may import."""
    tree = _WithoutDocstrings().visit(ast.parse(path.read_bytes()))
    return ast.unparse(tree), list(_imports(tree, package))


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)
