"""Importing this registers CLOTH with tensorflow-datasets.

>>> import cloze.tfds
>>> import tensorflow_datasets as tfds
>>> passages = tfds.load("cloth", split="test")
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow_datasets as tfds

from cloze.data import datasets, sources
from cloze.passage import Passage, answers

_SPLIT_NAMES = {"train": "train", "valid": "validation", "test": "test"}
_CITATION = """@inproceedings{xie2018large,
  title = {Large-scale Cloze Test Dataset Created by Teachers},
  author = {Xie, Qizhe and Lai, Guokun and Dai, Zihang and Hovy, Eduard},
  booktitle = {EMNLP},
  year = {2018},
}"""


class Cloth(tfds.core.GeneratorBasedBuilder):
    """English cloze tests from Chinese middle and high schools, written by teachers. An example is a passage."""

    VERSION = tfds.core.Version("1.0.0")
    MANUAL_DOWNLOAD_INSTRUCTIONS = "CLOTH.zip is taken from manual_dir if it is there, and downloaded to it otherwise."

    def _info(self) -> tfds.core.DatasetInfo:
        text = tfds.features.Text
        features = {
            "id": text(doc="The passage's file in CLOTH.zip."),
            "level": text(doc='"middle" or "high".'),
            "article": text(doc="The passage, with _ for each blank."),
            "options": tfds.features.Tensor(shape=(None, 4), dtype=np.str_, doc="(blanks, 4)."),
            "answers": tfds.features.Tensor(shape=(None,), dtype=np.int64, doc="The right options, counted from 0."),
        }
        return tfds.core.DatasetInfo(
            builder=self,
            description=self.__doc__,
            features=tfds.features.FeaturesDict(features),
            homepage="http://www.cs.cmu.edu/~glai1/data/cloth/",
            citation=_CITATION,
            license="Non-commercial research only",
            disable_shuffling=True,  # the order of a result file's predictions
        )

    def _split_generators(self, dl_manager: tfds.download.DownloadManager) -> dict[str, Iterator[Any]]:
        source = sources.FILES["cloth"]
        archive = Path(dl_manager._manual_dir) / source.file_name  # `manual_dir` refuses a folder that is empty
        splits = datasets.read_splits(sources.download(source, archive, f"Put that file at {archive}."))
        return {_SPLIT_NAMES[name]: self._generate_examples(passages) for name, passages in splits.items() if passages}

    def _generate_examples(self, passages: Sequence[Passage]) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, passage in enumerate(passages):
            example = {
                "id": passage.name,
                "level": passage.level or "",
                "article": "_".join(passage.segments),
                "options": [list(blank.options) for blank in passage.blanks],
                "answers": answers([passage]),
            }
            yield number, example
