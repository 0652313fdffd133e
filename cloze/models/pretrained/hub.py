"""The files of a pretrained model, from a folder or the Hugging Face hub."""

import contextlib
import json
import re
from pathlib import Path
from typing import Any

from tqdm import tqdm

from cloze import progress, storage
from cloze.errors import ClozeError
from cloze.models.pretrained import preparation

PINNED = {
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
    "answerdotai/ModernBERT-large": "45bb4654a4d5aaff24dd11d4781fa46d39bf8c13",
}
"""The commits that the default model's constants were fitted to."""

_CONFIG = "config.json"
_WEIGHTS = "model.safetensors"
_SHARD_INDEX = "model.safetensors.index.json"
_ANNOUNCED_BYTES = 10_000_000


def members(model: str) -> list[str]:
    """The models that `FIRST+SECOND` joins, or the one. A folder comes with its full path, which may hold a +."""
    ends = [plus.start() for plus in re.finditer(r"(?<=.)\+(?=.)", model)] + [len(model)]
    ends_of_paths = [end for end in ends if Path(model[:end]).expanduser().exists()]
    end = max(ends_of_paths, default=ends[0])
    folder = Path(model[:end]).expanduser()
    first = str(folder.resolve()) if folder.is_dir() else model[:end]
    return [first, *members(model[end + 1 :])] if end < len(model) else [first]


def short_name(model: str) -> str:
    """For a report, which should not give away the folders of the machine that made it."""
    paths = [Path(name) for name in members(model)]
    return " + ".join(path.parent.name if path.name == "model" else path.name for path in paths)


def revision(model: str) -> str:
    """What changes whenever the model does: its commit on the hub, or a digest of its folder. A pair has both."""
    return "+".join(_revision(name) for name in members(model))


def _revision(model: str) -> str:
    if model in PINNED:
        return PINNED[model]
    folder = model_file(model, _CONFIG).parent
    if not Path(model).is_dir():
        return folder.name
    files = sorted(path for path in folder.iterdir() if path.suffix in (".json", ".safetensors"))
    return storage.digest([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])


def is_downloaded(model: str) -> bool:
    """Whether its weights are on this machine. It never asks the network."""
    if not _file_at_hand(model, _CONFIG):
        return False
    return any(_file_at_hand(model, name) for name in (_WEIGHTS, _SHARD_INDEX))


def model_config(model: str, **expected: Any) -> dict[str, Any]:
    """Its config.json. `expected` are defaults that our arithmetic relies on, so a model that departs is refused."""
    config = _read_json(model_file(model, _CONFIG))
    config |= _rotary_settings(config.pop("rope_parameters", None) or {})
    for name, value in expected.items():
        if config.get(name, value) != value:
            raise ClozeError(f"{model} has {name}={config[name]}, and cloze runs only {name}={value} here")
    return config


def _rotary_settings(parameters: dict[str, Any]) -> dict[str, Any]:
    """The `rope_parameters` of Transformers 5, under the names that earlier versions wrote."""
    groups = {
        "rope_theta": parameters,
        "global_rope_theta": parameters.get("full_attention", {}),
        "local_rope_theta": parameters.get("sliding_attention", {}),
    }
    settings = {}
    for name, group in groups.items():
        if "rope_theta" in group:
            settings[name] = group["rope_theta"]
        if group.get("rope_type", "default") != "default":
            settings["rope_scaling"] = group
    return settings


def weight_files(model: str) -> list[Path]:
    """Its one safetensors file, or all of its shards."""
    index = _file_at_hand(model, _SHARD_INDEX)
    if not index:
        try:
            return [model_file(model, _WEIGHTS)]
        except ClozeError:
            with contextlib.suppress(ClozeError):
                index = model_file(model, _SHARD_INDEX)
            if not index:
                raise
    shards = set(_read_json(index).get("weight_map", {}).values())
    return [model_file(model, shard) for shard in sorted(shards)]


def model_file(model: str, name: str) -> Path:
    """A file of the model. One that has been downloaded before is used without asking the network."""
    if path := _file_at_hand(model, name):
        return path
    if Path(model).is_dir():
        raise ClozeError(f"{model} is not a model: it has neither model.json nor {name}")
    return _download(model, name)


def _file_at_hand(model: str, name: str) -> Path | None:
    if Path(model).is_dir():
        path = Path(model) / name
        return path if path.exists() else None
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", model) or Path(model.partition("/")[0]).exists():
        raise ClozeError(f"There is no model folder {model}")
    import huggingface_hub

    commit = _commit(model, name)
    with storage.reading(f"the model {model!r}"):
        cached = huggingface_hub.try_to_load_from_cache(model, name, revision=commit)
    return Path(cached) if isinstance(cached, str) else None


def _commit(model: str, name: str) -> str | None:
    """The config comes from the newest commit unless one is pinned, and every other file from the config's."""
    return PINNED.get(model) if name == _CONFIG else _revision(model)


def _download(model: str, name: str) -> Path:
    import huggingface_hub

    commit = _commit(model, name)
    remedy = "It is neither a folder nor a model that the hub can send now."
    with storage.reading(f"the model {model!r}", remedy):
        address = huggingface_hub.hf_hub_url(model, name, revision=commit)
        size = huggingface_hub.get_hf_file_metadata(address, timeout=10).size or 0
    if size > _ANNOUNCED_BYTES:
        progress.say(f"Downloading {name} ({size / 1e6:.0f} MB; terms at https://huggingface.co/{model})")

    with preparation.step(f"Downloading {short_name(model)}", size, "B") as advance:

        class Relay(tqdm):
            """The hub reports to a bar of a class that it is given."""

            def __init__(self, **options: Any) -> None:
                super().__init__(disable=True)
                advance(options.get("initial", 0))

            def update(self, n: float | None = 1) -> None:
                advance(int(n or 0))

        with storage.reading(f"the model {model!r}", remedy):
            return Path(huggingface_hub.hf_hub_download(model, name, revision=commit, tqdm_class=Relay))


def _read_json(path: Path) -> dict[str, Any]:
    with storage.reading(path):
        return dict(json.loads(path.read_bytes()))
