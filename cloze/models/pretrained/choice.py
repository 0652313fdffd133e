"""The setting that names a pretrained model."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from cloze.models.inputs import Input
from cloze.models.pretrained import hub
from cloze.settings import Settings, setting

if TYPE_CHECKING:
    from cloze.data.plan import Plan
    from cloze.data.store import Store


@dataclasses.dataclass(frozen=True)
class PretrainedInput(Input):
    name: str

    def describe(self, store: Store) -> dict[str, Any]:
        return {"digest": hub.revision(self.name)}

    def is_present(self, store: Store) -> bool:
        return not self._absent_members()

    def add_downloads(self, store: Store, plan: Plan) -> None:
        plan.downloads += [f"{name} (from huggingface.co)" for name in self._absent_members()]

    def _absent_members(self) -> list[str]:
        return [name for name in hub.members(self.name) if not Path(name).is_dir() and not hub.is_downloaded(name)]


@dataclasses.dataclass(frozen=True)
class PretrainedChoice(Settings):
    pretrained: str = setting("openai-community/gpt2", "A name on the Hugging Face hub, or a folder.")

    def resolved(self) -> Self:
        return self.replace(pretrained="+".join(hub.members(self.pretrained)))

    def inputs(self) -> dict[str, Any]:
        return {"pretrained": PretrainedInput(self.pretrained)}
