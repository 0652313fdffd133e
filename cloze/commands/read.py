"""Shows how an exam file is understood: its passages, blanks, options and key, and what was left out.

    cloze read paper.pdf [more.docx ...] [--key=key.docx] [> exam.txt]

No model is loaded. What it prints is itself an exam, which you can correct and give to `cloze solve`.
With no file, or -, it reads standard input.
"""

import sys

from absl import flags

from cloze.commands.common import command, exams
from cloze.exams import canonical
from cloze.passage import blanks_of


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("key", None, "A file of answers, such as '1-5 ABCDA'.", flag_values=values)


def read(call: command.Call) -> None:
    exam = exams.read_all(call.positional or ["-"], call.values.key)
    sys.stdout.buffer.write(canonical.as_text(exam).encode(errors="replace"))
    sys.stdout.buffer.flush()
    blanks = blanks_of(exam.passages)
    keyed_count = sum(blank.answer is not None for blank in blanks)
    print(f"Blanks: {len(blanks)}. With a key: {keyed_count}. Left out: {len(exam.left_out)}.", file=sys.stderr)


def main() -> None:
    command.run(__doc__, define, read, takes_files=True)


if __name__ == "__main__":
    main()
