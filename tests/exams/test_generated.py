"""One known exam, laid out in random combinations of layouts and formats, must read back.

Set CLOZE_LAYOUTS to try more seeds than the usual few.
"""

import csv
import dataclasses
import io
import json
import os
import random
import textwrap

import openpyxl
import pytest

from cloze.exams import canonical
from cloze.exams.read import exam_from_bytes, exam_from_text
from cloze.passage import LETTERS

SEED_COUNT = int(os.environ.get("CLOZE_LAYOUTS", "24"))


@dataclasses.dataclass(frozen=True)
class Item:
    text: str
    """With # for each blank."""
    options: tuple[str, ...]
    """Of each blank, parted by bars, and with the key starred."""

    def choices(self, index):
        return self.options[index].replace("*", "").split("|")

    def answer(self, index):
        return ["*" in option for option in self.options[index].split("|")].index(True)


STORY = Item(
    "Mark was told that the 7 o'clock ferry would leave the following morning.\nIn 1998 it had # only twice, so he "
    "packed 2 bags and # to bed. “Read the notice,” said his aunt. #, he forgot, and a man had to wake him # dawn.",
    ("*sailed|sung|slept|said", "put up|*went off|ran out of|got", "A lot|In short|*However|Plan B", "a|an|the|*at"),
)
SENTENCES = (
    Item("A good baker always # early.", ("rise|*rises|rising|risen",)),
    Item("#, the 3 children walked home.", ("*In the end|At end|On the end|By end",)),
    Item("The shop opens at # on Sundays, I think.", ("9 a.m.|15|*10 o'clock|1990",)),
    Item("Did you answer the letter that I #?", ("send|sending|sends|*sent",)),
)
BANK_WORDS = ["bright", "carry", "early", "garden", "heavy", "slowly", "under"]
BANK = Item(
    "We left # in the morning. The sun was #, and we walked # up the hill with our # bags.",
    tuple(
        "|".join("*" * (word == key) + word for word in BANK_WORDS) for key in ("early", "bright", "slowly", "heavy")
    ),
)
TEXT_TO_READ = (
    "Owls hunt at night, when their prey is out in the fields. Their soft feathers let them fly without a sound, and "
    "their ears are set at different heights, so that they can tell exactly where a mouse is even under deep snow."
)
DIRECTIONS = {
    "story": ("Read the text below and choose the best word for each gap.", "阅读下面短文，选出最佳选项。", ""),
    "sentences": ("Choose the correct answer, A, B, C or D.", "Directions: A word is missing in each sentence.", ""),
    "bank": ("Complete the text with the words in the box. Use each word once.",),
    "open": ("Write one word in each gap.",),
    "reading": ("Read the passage and answer the questions.", ""),
    "listening": ("You will hear two short conversations. Choose the best answer.",),
    "writing": ("",),
}


class Paper:
    def __init__(self, rng, form):
        self.rng = rng
        self.form = form
        self.lines = []
        self.expected = []
        self.left_out = []
        self.key_parts = []
        self.number = 0
        pick = rng.choice
        self.numbered_blank = pick(["__{}__", "({}) ______", "({}) ........", "___({})___", "{}._____", "---({})---"])
        self.blank = pick(["____", "______", "..........", "-------", "(      )"])
        self.lead = pick(["{}. ", "{}) ", "({}) ", "Question {}: ", "(   ){}. ", "{}\t", "Q{}. "])
        self.label = pick(["{}. ", "{}) ", "({}) ", "{}\t"])
        self.labels = pick([LETTERS, LETTERS, LETTERS.lower()]) if "\t" not in self.label else LETTERS
        self.per_line = pick([1, 2, 4])
        self.key_style = pick(
            ["none", "pairs", "ranges", "grid", "lines", "words", "under", "explained", "star", "mark"]
        )
        if self.key_style == "mark" and form == "text":
            self.key_style = "star"
        self.gap = pick([[], [""]])

    def lay_out(self):
        rng = self.rng
        self.lines += rng.choice([[], ["Spring Test", "Name: __________  Class: ______", ""]])
        names = rng.sample(list(DIRECTIONS), rng.randint(2, 6))
        names += [] if "story" in names else ["story"]
        heading = rng.choice(["Part {n}", "Section {letter}", "Exercise {n}:", "PART {n} (10 points)"])
        restarts = rng.random() < 0.3
        for index, name in enumerate(names):
            self.number = 0 if restarts else self.number
            title = heading.format(n=index + 1, letter=LETTERS[index])
            self.key_parts.append((title, []))
            self.lines += [title, *self.wrapped(rng.choice(DIRECTIONS[name])), *self.gap]
            getattr(self, f"add_{name}")()
            self.lines += self.gap
        self.add_key(has_titles=restarts or rng.random() < 0.5)
        return self.lines

    def wrapped(self, text):
        width = self.rng.choice([60, 999]) if self.form == "text" else 999
        return [line for part in text.split("\n") for line in textwrap.wrap(part, width, break_on_hyphens=False)]

    def next_numbers(self, count):
        self.number += count
        return list(range(self.number - count + 1, self.number + 1))

    def add_options(self, lead, number, options, answer):
        cells = [self.label.format(label) + option for label, option in zip(self.labels, options, strict=False)]
        if self.key_style in ("star", "mark"):
            cells[answer] = f"{cells[answer]} *" if self.key_style == "star" else f"«{cells[answer]}»"
        rows = ["\t".join(cells[start : start + self.per_line]) for start in range(0, len(cells), self.per_line)]
        self.lines += [lead + rows[0], *rows[1:]]
        if self.key_style in ("under", "explained"):
            self.lines.append(f"{self.rng.choice(['Answer:', 'Ans.', 'Đáp án:', '【答案】'])} {LETTERS[answer]}")
        if self.key_style == "explained":
            self.lines.append("Explanation: The other options do not suit the meaning.")
        self.key_parts[-1][1].append((number, LETTERS[answer], options[answer]))
        self.lines += self.gap

    def expect(self, item, numbers, is_keyed=True):
        is_keyed = is_keyed and self.key_style != "none"
        blanks = [
            (number, item.choices(index), item.answer(index) if is_keyed else None)
            for index, number in enumerate(numbers)
        ]
        self.expected.append(("".join(item.text.split()), blanks))

    def with_blanks(self, text, numbers):
        return self.wrapped(text.replace("#", "{}").format(*map(self.numbered_blank.format, numbers)))

    def add_story(self):
        numbers = self.next_numbers(4)
        self.lines += self.rng.choice([[], ["The Ferry"]]) + self.with_blanks(STORY.text, numbers) + self.gap
        for index, number in enumerate(numbers):
            self.add_options(self.lead.format(number), number, STORY.choices(index), STORY.answer(index))
        self.expect(STORY, numbers)

    def add_sentences(self):
        for item, number in zip(SENTENCES, self.next_numbers(4), strict=True):
            self.lines.append(self.lead.format(number) + item.text.replace("#", self.blank))
            self.add_options("", number, item.choices(0), item.answer(0))
            self.expect(item, [number])

    def add_bank(self):
        numbers = self.next_numbers(4)
        lettered = [f"{letter}. {word}" for letter, word in zip(LETTERS, BANK_WORDS, strict=False)]
        words = self.rng.choice([["\t".join(lettered[:4]), "\t".join(lettered[4:])], [", ".join(BANK_WORDS)]])
        text = self.with_blanks(BANK.text, numbers)
        self.lines += self.rng.choice([words + self.gap + text, text + self.gap + words])
        for index, number in enumerate(numbers):
            self.key_parts[-1][1].append((number, LETTERS[BANK.answer(index)], BANK_WORDS[BANK.answer(index)]))
        self.expect(BANK, numbers, is_keyed=self.key_style not in ("under", "explained", "star", "mark"))

    def add_open(self):
        numbers = self.next_numbers(2)
        self.lines += self.with_blanks("Bats sleep # the day and fly # night.", numbers)
        self.key_parts[-1][1].extend(zip(numbers, ["", ""], ["during", "at"], strict=True))
        self.left_out += numbers

    def add_questions(self, *stems):
        for stem, number in zip(stems, self.next_numbers(len(stems)), strict=True):
            self.lines.append(self.lead.format(number) + stem.replace("#", self.blank))
            self.add_options("", number, ["At noon.", "At night.", "At dawn.", "Never."], 1)
            self.left_out.append(number)

    def add_reading(self):
        self.lines += self.wrapped(TEXT_TO_READ)
        self.add_questions("When do owls hunt?", "According to the passage, mice are out #.")

    def add_listening(self):
        self.add_questions("When will they meet?", "The train leaves #.")

    def add_writing(self):
        self.lines += ["Write about 80 words about a bird that you like.", "_" * 60]

    def add_key(self, has_titles):
        if self.key_style not in ("pairs", "ranges", "grid", "lines", "words"):
            return
        self.lines.append(self.rng.choice(["Answer Key", "ANSWERS", "Key:", "参考答案", "ĐÁP ÁN"]))
        for title, answers in self.key_parts:
            if not answers:
                continue
            self.lines += [title] * has_titles
            numbers, letters, words = zip(*answers, strict=True)
            if self.key_style == "words" or not all(letters):
                self.lines += [f"{number}. {word}" for number, word in zip(numbers, words, strict=True)]
            elif self.key_style == "pairs":
                self.lines.append("\t".join(f"{number}. {letter}" for number, letter, _ in answers))
            elif self.key_style == "ranges":
                self.lines.append(f"{numbers[0]}-{numbers[-1]} {''.join(letters)}")
            elif self.key_style == "grid":
                self.lines += ["\t".join(map(str, numbers)), "\t".join(letters)]
            else:
                self.lines += [f"{number}. {letter} ({word})" for number, letter, word in answers]


def contents(exam):
    return [
        ("".join("#".join(passage.segments).split()), [(b.number, list(b.options), b.answer) for b in passage.blanks])
        for passage in exam.passages
    ]


def paper_file(seed, form, as_docx, as_pdf):
    rng = random.Random(seed)
    paper = Paper(rng, form)
    lines = paper.lay_out()
    if form == "text":
        return paper, rng.choice(["\n", "\r\n"]).join(lines).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    if form == "docx":
        return paper, as_docx(lines, options_in_tables=rng.random() < 0.5)
    lines = [line for line in lines if not line.startswith("阅读")]  # not every machine has a Chinese font
    lines = [line.replace("参考答案", "Answers").replace("【答案】", "Key:") for line in lines]
    return paper, as_pdf(lines, rng.choice([1, 2]))


@pytest.mark.parametrize(("form", "share"), [("text", 4), ("docx", 0.25), ("pdf", 1)])
def test_a_whole_paper_reads_back(form, share, as_docx, as_pdf):
    for seed in range(int(share * SEED_COUNT)):
        paper, content = paper_file(seed, form, as_docx, as_pdf)
        exam = exam_from_bytes(content, f"seed {seed}")
        assert contents(exam) == paper.expected, seed
        assert [item.number for item in exam.left_out] == paper.left_out, seed
        assert contents(exam_from_text(canonical.as_text(exam))) == paper.expected, seed


def bank_records(rng):
    text_name = rng.choice(["question", "Question Text", "sentence", "stem", "prompt_text"])
    option_name = rng.choice(["{letter}", "option_{lower}", "choice{letter}", "Answer {n}", "Option {n}"])
    answer_name = rng.choice(["answer", "Correct answer", "correctAnswer", "key", "correct_option"])
    key_style = rng.choice(["letter", "lower", "text", "from 0", "from 1"])
    for item in SENTENCES:
        answer = item.answer(0)
        keys = {"letter": LETTERS[answer], "lower": "abcd"[answer], "text": item.choices(0)[answer]}
        record = {text_name: item.text.replace("#", rng.choice(["____", "[blank]"])), "level": "B1"}
        for index, option in enumerate(item.choices(0)):
            record[option_name.format(letter=LETTERS[index], lower="abcd"[index], n=index + 1)] = option
        record[answer_name] = (keys | {"from 0": answer, "from 1": answer + 1})[key_style]
        yield record | {"explanation": "It is the only one that fits."}


def bank_file(records, form, rng):
    rows = [list(records[0]), *(list(record.values()) for record in records)]
    if form == "json":
        return json.dumps(rng.choice([records, {"title": "Quiz", "questions": records}])).encode()
    if form == "jsonl":
        return "\n".join(map(json.dumps, records)).encode()
    if form == "md":
        rows.insert(1, ["---"] * len(rows[0]))
        return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows).encode()
    rows = rng.choice([[], [["Quiz 4"], []]]) + rows
    if form == "csv":
        text = io.StringIO()
        csv.writer(text, delimiter=rng.choice(",;\t")).writerows(rows)
        return text.getvalue().encode()
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


@pytest.mark.parametrize("form", ["json", "jsonl", "csv", "md", "xlsx"])
def test_a_question_bank_reads_back(form):
    expected = [
        ("".join(item.text.split()), [(number, item.choices(0), item.answer(0))])
        for number, item in enumerate(SENTENCES, 1)
    ]
    for seed in range(SEED_COUNT // (4 if form == "xlsx" else 1)):
        rng = random.Random(seed)
        exam = exam_from_bytes(bank_file(list(bank_records(rng)), form, rng), f"bank.{form}")
        assert (contents(exam), exam.left_out) == (expected, ()), seed
