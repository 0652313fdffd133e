"""The flags that name a test with its key."""

from pathlib import Path

from absl import flags

from cloze.commands.common import command
from cloze.data.datasets import SPLITS, read_questions
from cloze.errors import ClozeError
from cloze.exams.exam import Exam
from cloze.exams.read import load_bytes, with_key
from cloze.passage import Passage, answers


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("dataset", "cloth", "cloth, msr, a folder or archive, or one file.", flag_values=values)
    flags.DEFINE_enum("split", "test", SPLITS, "The part of a dataset.", flag_values=values)
    flags.DEFINE_string("key", None, "A file of answers, if the exam has none: '1-5 ABCDA'.", flag_values=values)
    command.define_data_flags(values)


def read(values: flags.FlagValues) -> list[Passage]:
    passages = read_questions(command.catalog(values).require(values.dataset), values.split)
    if values.key:
        passages = list(with_key(Exam(tuple(passages)), load_bytes(Path(values.key)), values.key).passages)
    if not answers(passages):  # this also refuses a missing key, before any model is loaded
        raise ClozeError(f"{values.dataset} has no questions to mark")
    return passages
