"""A saved model is one folder. Its model.json names the kind, which opens the rest."""

from collections.abc import Sequence
from pathlib import Path

from cloze import storage
from cloze.errors import ClozeError
from cloze.import_paths import is_import_path
from cloze.models import kinds
from cloze.models.interface import DESCRIPTION, SavedModel
from cloze.models.pretrained.hub import members, model_config
from cloze.models.scorer import Scorer


def load(name: str | Path, cache_dir: Path | None = None, *, trust_code: bool = False) -> Scorer:
    """Opens a saved model, the run that holds one, an n-gram model's file, or a pretrained model.

    A saved model that names a user's own classes is refused unless `trust_code` is set, as opening it imports them.
    """
    path = Path(name).expanduser()
    if path.is_file():
        return _open("kneser_ney", path, {}, cache_dir)
    for folder in (path, path / "model"):
        if (folder / DESCRIPTION).exists():
            return load_folder(folder, cache_dir, trust_code=trust_code)
    first, *others = members(str(name))
    from cloze.models.pretrained.decoders.decoder import ARCHITECTURES  # it is slow to import

    is_decoder = not others and model_config(first).get("model_type") in ARCHITECTURES
    return _open("decoder" if is_decoder else "masked", path, {"pretrained": "+".join([first, *others])}, cache_dir)


def load_folder(folder: Path, cache_dir: Path | None, *, trust_code: bool, parts: Sequence[Scorer] = ()) -> Scorer:
    """`parts`, if given, stand in for those in the folder."""
    kind_name, values = read_description(folder)
    if not trust_code:
        _refuse_code(folder, [kind_name] if is_import_path(kind_name) else [])
    kind = kinds.find(kind_name)
    settings = kind.settings_type.from_values(values)
    if not trust_code:
        _refuse_code(folder, settings.import_paths())
    if not parts:
        parts = [load_folder(folder / name, cache_dir, trust_code=trust_code) for name in settings.part_rows()]
    return kind.load(SavedModel(folder, settings, parts, cache_dir))


def read_description(folder: Path) -> tuple[str, dict]:
    """A saved model's kind and settings."""
    description = storage.read_record(folder / DESCRIPTION)
    if not isinstance(description.get("kind"), str) or not isinstance(description.get("settings"), dict):
        raise ClozeError(f"{folder / DESCRIPTION} is damaged: it must name a kind and its settings")
    return description["kind"], description["settings"]


def _open(kind_name: str, path: Path, values: dict, cache_dir: Path | None) -> Scorer:
    kind = kinds.find(kind_name)
    return kind.load(SavedModel(path, kind.settings_type.from_values(values), (), cache_dir))


def _refuse_code(folder: Path, import_paths: Sequence[str]) -> None:
    if import_paths:
        raise ClozeError(
            f"The model {folder} needs code from outside cloze: {', '.join(map(repr, import_paths))}. Opening it would "
            "import and run that. If you trust it, add --trust_code, or trust_code=True in Python."
        )
