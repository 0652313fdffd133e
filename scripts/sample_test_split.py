"""Writes every Nth passage of a dataset's test split as a dataset of its own, for a table that must be quick.

python scripts/sample_test_split.py data/CLOTH.zip 10 data/cloth-tenth
"""

import json
import sys
from pathlib import Path

from cloze import storage
from cloze.data.datasets import read_questions
from cloze.passage import LETTERS, answers


def main(dataset: str, step: str, folder: str) -> None:
    lines = []
    for passage in read_questions(Path(dataset), "test")[:: int(step)]:
        record = {
            "article": "_".join(passage.segments),
            "options": [blank.options for blank in passage.blanks],
            "answers": [LETTERS[answer] for answer in answers([passage])],
        }
        lines.append(json.dumps(record) + "\n")
    storage.write_text(Path(folder) / "test.jsonl", "".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
