"""The settings of the training loop, and the one place where kernels are chosen."""

import bisect
import dataclasses
from typing import TYPE_CHECKING, Self

from cloze import processor
from cloze.errors import ClozeError
from cloze.settings import Settings, setting
from cloze.tensorflow_setup import import_tensorflow

if TYPE_CHECKING:
    from cloze.layers.kernels.stock import Kernels


@dataclasses.dataclass(frozen=True)
class Schedule(Settings):
    batch_size: int = setting(64, "Examples in a step, over all devices.", least=1)
    max_steps: int = setting(55_000, "Steps to train.", least=1)
    learning_rates: tuple[float, ...] = setting((1e-3, 1e-4, 1e-5), "The optimizer's rate in each phase.", least=0)
    rate_boundaries: tuple[int, ...] = setting((15_000, 50_000), "The steps after which the rate changes.", least=1)
    clip_norm: float = setting(5.0, "Largest L2 norm of the whole gradient.", least=1e-6)
    average_decay: float = setting(
        0.0, "Decay of a moving average of the weights, which is validated and kept; 0 for none.", least=0, most=1
    )
    validate_every: int = setting(1000, "Steps between validations, each of which saves a checkpoint.", least=1)
    seed: int = setting(0, "Seed of everything that is drawn at random.", least=0, most=2**31 - 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.learning_rates) != len(self.rate_boundaries) + 1:
            raise ClozeError("--learning_rates needs one more value than --rate_boundaries")
        if list(self.rate_boundaries) != sorted(self.rate_boundaries):
            raise ClozeError("--rate_boundaries must rise")

    def first_steps(self, steps: int) -> Self:
        """This schedule, cut short. Two that begin alike are equal once they are cut."""
        drops = bisect.bisect_left(self.rate_boundaries, steps)
        rates = self.learning_rates[: drops + 1]
        return self.replace(max_steps=steps, learning_rates=rates, rate_boundaries=self.rate_boundaries[:drops])


@dataclasses.dataclass(frozen=True)
class KernelSettings(Settings):
    kernels: str = setting(
        "auto",
        "Keras' stock layers, or the tuned CPU kernels; auto is stock on a GPU.",
        choices=("auto", "stock", "tuned"),
    )
    precision: str = setting(
        "auto",
        "Type of the tuned kernels' matrix products; auto is bfloat16 on a CPU that has it.",
        choices=("auto", "float32", "bfloat16"),
    )

    def resolved(self) -> Self:
        """The fastest that these settings allow on this machine."""
        import_tensorflow()
        from cloze.training.gpus import visible_gpus

        kernels = self.kernels
        if kernels == "auto":
            kernels = "stock" if visible_gpus() else "tuned"
        has_bfloat16 = kernels == "tuned" and not visible_gpus() and processor.has_bfloat16()
        if self.precision == "bfloat16" and not has_bfloat16:
            raise ClozeError("--precision=bfloat16 needs the tuned kernels, on a CPU with AVX-512 BF16")
        precision = "bfloat16" if has_bfloat16 and self.precision != "float32" else "float32"
        return self.replace(kernels=kernels, precision=precision)

    def for_answering(self) -> Self:
        """For a saved model: this machine's best, except that one that was trained in float32 also answers in it."""
        return self.replace(kernels="auto", precision="float32" if self.precision == "float32" else "auto")

    def choose(self) -> Kernels:
        resolved = self.resolved()
        from cloze.layers.kernels.stock import Kernels
        from cloze.layers.kernels.tuned import TunedKernels

        return TunedKernels(resolved.precision) if resolved.kernels == "tuned" else Kernels()
