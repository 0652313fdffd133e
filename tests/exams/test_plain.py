import json
import re
import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cloze.errors import ClozeError
from cloze.exams.read import parse, read
from cloze.passage import LETTERS, blanks_of

LAYOUTS = Path(__file__).with_name("layouts")
EXPECTED = json.loads((LAYOUTS / "expected.json").read_text(encoding="utf-8"))


def shown(text):
    """Each passage, with [number: options] for its blanks and the key starred."""

    def gap(blank):
        return f"[{blank.number}: {'|'.join(o + '*' * (n == blank.answer) for n, o in enumerate(blank.options))}]"

    singles = (passage.single_gaps() for passage in parse(text))
    return ["".join(a + b for a, b in zip(p.segments, [*map(gap, p.blanks), ""], strict=True)) for p in singles]


@pytest.mark.parametrize(("name", "first"), EXPECTED["first_blank_number"].items())
def test_one_passage_in_each_layout(name, first):
    (passage,) = read(LAYOUTS / name)
    assert [list(blank.options) for blank in passage.blanks] == EXPECTED["options"]
    assert [blank.number for blank in passage.blanks] == list(range(first, first + 6))
    for found, expected in zip(passage.segments, EXPECTED["text_between_blanks"], strict=True):
        assert found.replace("\n", " ") == expected.replace("\n", " ")
    assert [blank.answer for blank in passage.blanks] == ([0, 1, 2, 3, 0, 1] if "key" in name else [None] * 6)


def test_a_question_about_a_passage():
    (found,) = shown((LAYOUTS / "reading-question.txt").read_text())
    assert found.startswith("The wind") and found.endswith("again.\nOmar [1: painted|lost|bought|mended] his kite.")


def test_single_sentences():
    assert shown((LAYOUTS / "single-sentences.txt").read_text(encoding="utf-8")) == [
        "The soup was far too hot, so we waited for it to [7: cool|sit|write|break] down.",
        "—Would you like [8: a|an|the|an] apple? —No, thanks. I have just had [8: the|/|a|an] lunch.",
    ]


TWO = "\n1. A. go B. ran C. sat\n2. A. bed B. it C. us"
READ = "We [1: go|ran|sat] to [2: bed|it|us]."


@pytest.mark.parametrize(
    "text",
    [
        "We __1__ to ____." + TWO,
        "We 1.____ to 2. ____." + TWO,
        "We ____(1) to ____ (2)." + TWO,
        "We _1_ to __ 2 __ ." + TWO,
        "We (1) to [2]." + TWO,
        "We ① to ②." + TWO,
        "We 1 to 2 ." + TWO,
        "We1to2." + TWO,
        "We ___ 1 to ___ 2 ." + TWO + "[来源:学科网]",
        "**We** <u> 1 </u> to \\_\\_2\\_\\_." + TWO,
        "We (1)…… to (2)…… ." + TWO,
        "We        to        ." + TWO,
        "We _ _ _ to ＿＿＿." + TWO,
        "Name: ________ Class: ______\nPart 2\n"
        "For questions 1-2, read the text below and decide which answer (A, B or C)\n"
        "best fits each gap.\nWe (1) ...... to (2) ...... .\n1 A go B ran C sat\n\nPage 1 of 2\n\n2 A bed B it C us",
        "Directions: Choose from the answers marked A), B) and C).\n\nWe __1__ to __2__." + TWO,
        "We __1__ to __2__.\n【小题1】A．go B．ran C．sat\n【小题2】A、bed B、it C、us",
        "We __1__ to __2__.\n1.A.goB.ranC.sat2.A.bedB.itC.us",
        "We __1__ to __2__. 1. A. go B. ran C. sat 2. A. bed B. it C. us",
        "We __1__ to __2__.\n1) (a) go (b) ran (c) sat\n2) [A] bed [B] it [C] us",
        "We __1__ to __2__.\n1. A: go, B: ran, C: sat\n2. A.\nbed\nB.\nit\nC.\nus",
        "We __1__ to __2__.\nA. go B. ran C. sat\nA. bed B. it C. us",
        "We __1__ to __2__.\n2. A. bed B. it C. us\n1. A. go B. ran C. sat",
        "We __1__ to __2__.\n1. go / ran / sat\n2. bed    it    us",
        "We (1) [go/ran/sat] to ____ (A. bed B. it C. us).",
    ],
)
def test_kinds_of_blank_and_label(text):
    assert shown(text) == [READ]


@pytest.mark.parametrize(
    "key",
    [
        "Answers: BC",
        "Key\n1. B\n2. C",
        "1-2 BC",
        "ANSWER KEY:\n\n1b 2c",
        "Answers: 1. B (ran) 2. C (us)",
        "【答案】1~2 B C\n【解析】\n1. B 考查动词。\n2. C 考查代词。\nA. bed 床 B. it 它 C. us 我们",
    ],
)
def test_kinds_of_key(key):
    assert shown(f"We __1__ to __2__.{TWO}\n{key}") == ["We [1: go|ran*|sat] to [2: bed|it|us*]."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("At 1 ___ night we go ___." + TWO, ["At 1 [1: go|ran|sat] night we go [2: bed|it|us]."]),
        ("For 1 hour we 1 to 2 at 2:30." + TWO, ["For 1 hour we [1: go|ran|sat] to [2: bed|it|us] at 2:30."]),
        ("A: We __1__ now.\nB: To __2__?" + TWO, ["A: We [1: go|ran|sat] now.\nB: To [2: bed|it|us]?"]),
        ('"__1__," I said (twice/once).\n1. A. A B. Plan B C. I', ['"[1: A|Plan B|I]," I said (twice/once).']),
        ("1. Take ___.\nA vitamin B  B vitamin C  C tea", ["Take [1: vitamin B|vitamin C|tea]."]),
        ("Question: I ___ it.\n(1) saw  (2) gave up (3) ran", ["I [1: saw|gave up|ran] it."]),
        (
            "We __1__ to __2__.\n1. A. go B. ran C. sat\nTurn over, please.\n2. A. bed B. it C. us\n\nEnd (and/or).",
            [READ],
        ),
        ("I __1__ the\nanswer.\n1. A. know\nB. 不填", ["I [1: know|不填] the answer."]),
        ("I. Multiple choice (10%)\n1. I ___.\nA. go B. am", ["I [1: go|am]."]),
        ("Example:\n0 A do B be\nI (0) .... so. We (1) .... to (2) .... ." + TWO, [f"I... so. {READ}"]),
        ("1. At ___. A. 9 a.m. B. 3.5 C. Mr. B. Li", ["At [1: 9 a.m.|3.5|Mr. B. Li]."]),
        (
            "( B )3. He is .\nA. ill B. well\n4. I ___.\nA. go B. am\nAnswer: A",
            ["He is [3: ill|well*].", "I [4: go*|am]."],
        ),
        ("I __1__ it __2__.\n1. A. put up\nwith B. saw New\nYork\n2. A. in B. a lot\nof times", None),
        (f"A\nWe __1__ to __2__.{TWO}\nB\nWe __1__ to __2__.{TWO}", [READ, READ]),
        ("1. I (am / is) here.\n2. He (am / is) not.", ["I [1: am|is] here.", "He [2: am|is] not."]),
        (
            "Tom ran.\n1. He ___.\nA. ran B. sat\n2. I ___.\nA. a B. b",
            ["Tom ran.\nHe [1: ran|sat].", "Tom ran.\nI [2: a|b]."],
        ),
    ],
)
def test_text_that_looks_like_structure(text, expected):
    assert shown(text) == (expected or ["I [1: put up with|saw New York] it [2: in|a lot of times]."])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            (LAYOUTS / "broken-missing-options.txt").read_text(encoding="utf-8"),
            "^exam: blank 44 on line 2 has no options",
        ),
        ("We ___ to ___\nand ___." + TWO, "blank 3 on line 2 has no options"),
        ("We   1   to   2   and   3   it." + TWO, "blank 3 on line 1 has no options"),
        ("We __1__ to bed." + TWO, "line 3 are for blank 2, which is not in the passage"),
        ("We   1   for 2 years." + TWO, "blank 2, which is not in the passage"),
        ("We __1__ to __2__ or __2__." + TWO, "blank 2"),
        ("We 1 to 2 or\n2 of them." + TWO, "blank 2 could be .*to 2 or.* on line 1 or .*2 of them.* on line 2"),
        ("We __1__ to __2__.\n1. A. go B. ran D. sat\n2. A. a B. b", "line 2: the letters .* out of order"),
        ("We __1__ to __2__.\n1. A. go B. ran\nD. sat\n2. A. a B. b", "line 2: the letters .* out of order at .D. sat"),
        ("We __1__ to __2__.\n1. A. go B. ran\n1. A. a B. b", "line 3: blank 1 has two sets"),
        ("We __1__ to __2__.\n1. A. go B. C. sat\n2. A. a B. b", "line 2: blank 1 has an empty option"),
        ("1. Why?\nA. go B. goes", r"question 1 \(line 1\): it has no blank"),
        ("1. I ___ and ___.\nA. go B. goes", "line 1: question 1 has 2 blanks"),
        (f"We __1__ to __2__.{TWO}\nAnswers: ABC", "line 4: the key has 3 letters for 2 blanks"),
        (f"We __1__ to __2__.{TWO}\nAnswers: 1 A 3 B", "blank 3"),
        (f"We __1__ to __2__.{TWO}\nAnswers: 1 A 2 D", "blank 2 is not one of its 3 options"),
        ("Just a letter.", "found no questions"),
    ],
)
def test_what_does_not_pair_up_is_named(text, message):
    with pytest.raises(ClozeError, match=message):
        parse(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1. I ___.\n2. He ___.\nA. go B. goes", r"question 1 \(line 1\): it has no options"),
        (f"We __1__ to __2__.{TWO}\nAnd __3__.", r"question 3 \(line 4\): it has no options"),
    ],
)
def test_a_broken_item_is_named_and_does_not_stop_the_others(text, message):
    with pytest.warns(UserWarning, match=message):
        assert len(parse(text)) == 1


WORDS = st.sampled_from(["the", "a", "I", "dog", "isn’t", "Theo", "well-known", "ran", "up", "to"])
PHRASES = st.lists(WORDS, min_size=1, max_size=4).map(" ".join)
MARKS = ["____", "__{}__", "({}) ______", "  {}  ", "（{}）　　", "({}) .......", "___({})___", "{}._____"]


@settings(max_examples=30)
@given(st.data())
def test_a_random_exam_in_a_random_mix_of_layouts_reads_back(data):
    def pick(*choices):
        return data.draw(st.sampled_from(choices))

    text, expected = pick("", "Unit 3 test\n\n", "完形填空\n", "Choose the best answer for each blank.\n"), []
    for _ in range(pick(1, 2)):
        first, mark, width = pick(1, 16, 41), pick(*MARKS), pick(2, 3, 4, 8)
        options = data.draw(st.lists(st.lists(PHRASES, min_size=width, max_size=width), min_size=2, max_size=5))
        pieces = [f"Then {data.draw(PHRASES)} saw {pick('it', '100 men', '$3.50', 'the 41st')} and" for _ in options]
        body = " ".join(f"{piece} {mark.format(first + n)} again." for n, piece in enumerate(pieces))
        wrapped = textwrap.fill(body, pick(60, 999), drop_whitespace=False, break_on_hyphens=False)
        text += wrapped + pick("\n", "\n\n")
        lead, label, between = (
            pick("{}. ", "( ){}.", "（{}）", "{}\t"),
            pick("{}. ", "{}．", "({}) ", "{})"),
            pick("  ", "\t", "\n"),
        )
        letters, key = pick(LETTERS, LETTERS.lower()), [pick(*range(width)) for _ in options]
        for n, row in enumerate(options):
            text += (
                lead.format(first + n)
                + between.join(label.format(a) + b for a, b in zip(letters, row, strict=False))
                + "\n"
            )
        text += f"Answers: {first}-{first + len(key) - 1} {''.join(LETTERS[k] for k in key)}\n\n"
        expected.append((" ".join(f"{piece} _ again." for piece in pieces), list(enumerate(options, first)), key))
    found = parse(text.replace("\n", pick("\n", "\r\n")))
    assert [
        (
            " ".join("_".join(p.segments).split()),
            [(b.number, list(b.options)) for b in p.blanks],
            [b.answer for b in p.blanks],
        )
        for p in found
    ] == expected


@pytest.mark.filterwarnings("ignore:exam. left out")
@settings(max_examples=50)
@given(st.sampled_from(sorted(LAYOUTS.glob("*.txt"))), st.data())
def test_a_damaged_exam_is_read_or_refused_but_never_crashes(path, data):
    pieces = re.split(r"(\W)", path.read_text(encoding="utf-8"))
    for _ in range(data.draw(st.integers(1, 6))):
        at = data.draw(st.integers(0, len(pieces) - 1))
        pieces[at : at + data.draw(st.integers(0, 20))] = [
            data.draw(st.sampled_from(["", "\n", "A.", "B", "_", "41", "(", "Key:", "²"]))
        ]
    try:
        blanks = blanks_of(parse("".join(pieces)))
    except ClozeError as error:
        assert re.search(r"line \d|blank \d|no questions", str(error))
    else:
        assert all(2 <= len(blank.options) <= 8 for blank in blanks)


@pytest.mark.parametrize(
    "options", ["1. A. go\tC. went home\n   B. goes\tD. gone", "(a) go (c) went home\n\n(b) goes (d) gone"]
)
def test_options_in_two_columns(options):
    (passage,) = parse(f"She ____ yesterday.\n{options}\n")
    assert passage.blanks[0].options == ("go", "goes", "went home", "gone")
