"""Finds a user's own class by its import path, such as `mine.Echo`."""

import importlib
import sys
from pathlib import Path

from cloze.errors import ClozeError


def is_import_path(name: str) -> bool:
    """The package's own kinds and perspectives have plain names."""
    return "." in name


def import_class(path: str, role: str) -> type:
    """Its module is looked for among the installed ones, and then in the working folder."""
    module_name, _, class_name = path.rpartition(".")
    if not all(part.isidentifier() for part in path.split(".")):
        raise ClozeError(f"The {role} {path!r} is not an import path, which is written module.Class")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
    except Exception as error:  # the user's module may raise anything
        raise ClozeError(f"Cannot import the {role} {path!r}: {type(error).__name__}: {error}") from error
    imported = getattr(module, class_name, None)
    if not isinstance(imported, type):
        raise ClozeError(f"Cannot import the {role} {path!r}: {module.__file__} has no class {class_name}")
    return imported
