"""The files of a pretrained model, from a folder or the Hugging Face hub."""

import json
import re
from pathlib import Path
from typing import Any

from cloze import progress, storage
from cloze.errors import ClozeError


def members(model: str) -> list[str]:
    """The models that `FIRST+SECOND` joins, or the one. A folder comes with its full path, which may hold a +."""
    ends = [plus.start() for plus in re.finditer(r"(?<=.)\+(?=.)", model)] + [len(model)]
    end = max((end for end in ends if Path(model[:end]).expanduser().exists()), default=ends[0])
    folder = Path(model[:end]).expanduser()
    first = str(folder.resolve()) if folder.is_dir() else model[:end]
    return [first, *members(model[end + 1 :])] if end < len(model) else [first]


def short_name(model: str) -> str:
    """For a report, which should not give away the folders of the machine that made it."""
    return " + ".join(Path(name.removesuffix("/model")).name for name in members(model))


def model_config(model: str, **expected: Any) -> dict[str, Any]:
    """Its config.json. `expected` are defaults that our arithmetic relies on, so a model that departs is refused."""
    config = json.loads(model_file(model, "config.json").read_bytes())
    for name, value in expected.items():
        if config.get(name, value) != value:
            raise ClozeError(f"{model} has {name}={config[name]}, and cloze runs only {name}={value} here")
    return config


def model_file(model: str, name: str) -> Path:
    """A file of the model. One that has been downloaded before is used without asking the network."""
    if Path(model).is_dir():
        if not (Path(model) / name).exists():
            raise ClozeError(f"{model} is not a model: it has neither model.json nor {name}")
        return Path(model) / name
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", model) or Path(model.partition("/")[0]).exists():
        raise ClozeError(f"There is no model folder {model}")
    import huggingface_hub

    with storage.reading(f"the model {model!r}", "It is neither a folder nor a model that the hub can send now."):
        if isinstance(cached := huggingface_hub.try_to_load_from_cache(model, name), str):
            return Path(cached)
        size = huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(model, name), timeout=10).size or 0
        progress.say(f"Downloading {name} ({size / 1e6:.0f} MB; terms at https://huggingface.co/{model})")
        return Path(huggingface_hub.hf_hub_download(model, name))
