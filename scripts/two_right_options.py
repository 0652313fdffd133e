"""Reads two_right_options.txt, for the scripts that fit and check the judgement that an option fits by itself."""

from pathlib import Path

from cloze import Blank, Passage


def items(*, held_out: bool) -> tuple[list[Passage], list[Passage]]:
    """Those with two right options, which are A and B, and those with only A. The key is A."""
    text = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    lines = [line for line in text.splitlines() if not line.startswith("#")]
    flawed = []
    sound = []
    for line in lines[int(held_out) :: 2]:
        sentence, right, wrong = line.split(" | ")
        segments = tuple(sentence.split("_"))
        first, second = right.split(", ")
        wrong_options = wrong.split(", ")
        flawed.append(Passage(sentence, segments, (Blank(1, (first, second, *wrong_options[:2]), 0),)))
        sound.append(Passage(sentence, segments, (Blank(1, (first, *wrong_options), 0),)))
    return flawed, sound
