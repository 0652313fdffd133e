"""How a kind of model declares its settings. Each is a field of a frozen dataclass, and a flag of `cloze train`."""

import dataclasses
import typing
from collections.abc import Mapping
from typing import Any, Self

from cloze.errors import ClozeError, require_known


def setting(default: Any, help_text: str, **traits: Any) -> Any:
    """A field with its help text.

    Its `traits` may be the limits `least`, `most` and `choices`, and `shapes_weights=True` if weights that were trained
    under one value do not fit another.
    """
    return dataclasses.field(default=default, metadata={"help": help_text, **traits})


@dataclasses.dataclass(frozen=True)
class Declaration:
    """What is known of one setting."""

    name: str
    type: Any
    default: Any
    traits: Mapping[str, Any]

    def check(self, value: Any) -> None:
        for item in value if isinstance(value, tuple) else [value]:
            if "choices" in self.traits:
                require_known(f"--{self.name}", item, self.traits["choices"])
            if "least" in self.traits and not item >= self.traits["least"]:
                raise ClozeError(f"--{self.name} must be at least {self.traits['least']}, not {item}")
            if "most" in self.traits and not item <= self.traits["most"]:
                raise ClozeError(f"--{self.name} must be at most {self.traits['most']}, not {item}")


@dataclasses.dataclass(frozen=True)
class Settings:
    """Settings that belong together. A field may itself be a Settings: a group that several kinds share.

    Flags and stored files know no groups. There, each setting stands under its own name.
    """

    def __post_init__(self) -> None:
        values = self.all_values()
        for name, declaration in self.declarations().items():
            declaration.check(values[name])

    @classmethod
    def declarations(cls) -> dict[str, Declaration]:
        declarations: dict[str, Declaration] = {}
        types = typing.get_type_hints(cls)
        for field in dataclasses.fields(cls):
            if _is_group(types[field.name]):
                declarations |= types[field.name].declarations()
            else:
                declarations[field.name] = Declaration(field.name, types[field.name], field.default, field.metadata)
        return declarations

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Takes what it needs from flags or JSON. A setting that is absent keeps its default."""
        arguments = {}
        types = typing.get_type_hints(cls)
        for field in dataclasses.fields(cls):
            if _is_group(types[field.name]):
                arguments[field.name] = types[field.name].from_values(values)
            elif field.name in values:
                value = values[field.name]
                arguments[field.name] = tuple(value) if isinstance(value, list) else value
        return cls(**arguments)

    def all_values(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            values |= value.all_values() if isinstance(value, Settings) else {field.name: value}
        return values

    def values(self) -> dict[str, Any]:
        """The settings that have an effect. These identify a run."""
        unused = self.unused()
        return {name: value for name, value in self.all_values().items() if name not in unused}

    def unused(self) -> set[str]:
        """The settings that the others leave without any effect."""
        return {name for group in self.groups().values() for name in group.unused()}

    def replace(self, **values: Any) -> Self:
        return self.from_values(self.all_values() | values)

    def resolved(self) -> Self:
        """The same, with `auto` and relative paths replaced by what they mean on this machine."""
        groups = {name: group.resolved() for name, group in self.groups().items()}
        return dataclasses.replace(self, **groups)

    def inputs(self) -> dict[str, Any]:
        """The data that these settings name: a `cloze.models.inputs.Input` under each label."""
        return {label: data for group in self.groups().values() for label, data in group.inputs().items()}

    def groups(self) -> dict[str, Settings]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Settings)}


def _is_group(annotation: Any) -> bool:
    return typing.get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, Settings)
