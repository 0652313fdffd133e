"""Other cases of each kind of layout. An expected reading shows a blank as [number: options], with the key starred."""

import json
from pathlib import Path

import pytest

from cloze.errors import ClozeError
from cloze.exams.read import exam_from_text, read_exam, with_key


def shown(exam):
    texts = []
    for passage in exam.passages:
        single = passage.single_gaps()
        text = single.segments[0]
        for blank, after in zip(single.blanks, single.segments[1:], strict=True):
            options = (option + "*" * (index == blank.answer) for index, option in enumerate(blank.options))
            text += f"[{blank.number}: {'|'.join(options)}]{after}"
        texts.append(text)
    return " // ".join(texts)


ONE, TWO = "1. She ____ home.\nA. go  B. went  C. gone\n", "2. He ____ tea.\nA. drank  B. drunk  C. drink\n"
KEYED = "She [1: go|went*|gone] home. // He [2: drank*|drunk|drink] tea."
PLAIN = KEYED.replace("*", "")
OPTIONS = "\n1. A. ran  B. sat\n2. A. bed  B. it\n"
STORY = "We __1__ to __2__." + OPTIONS
STORY_READ = "We [1: ran|sat] to [2: bed|it]."


@pytest.mark.parametrize(
    "pattern",
    [
        "Answer: {letter}", "ANSWER: {letter}", "Ans: {lower}", "Ans. ({lower})", "Ans - {letter}", "Answer = {letter}",
        "Answer: {letter}. {word}", "Answer: {lower}) {word}", "Answer: {word} ({letter})", "Answer: {word}.",
        'Answer: "{word}"', "Correct: {letter}", "Correct answer: {word}", "The correct answer is {letter}.",
        "Key: {letter}", "**Answer:** {letter}", "**Answer: {letter}**", "✅ Answer: {letter}", "(Answer: {letter})",
        "Answer:\n{letter}", "Answer {letter}", "ANS: {letter}   PTS: 1   REF: p. 4", "Answer: {number}",
        "Answer: {letter} because the past is meant.", "Answer: {letter} - It happened yesterday.",
        "Answer: {letter}\nExplanation: It is over.\nSo we need the past.",
        "Explanation: It is over.\nAnswer: {letter}",
        "Answer: {letter}\nThe past tense is needed here.", "Answer: {letter}\nDifficulty: easy\nTopic: verbs",
        "答案：{letter}", "答案{letter}　解析：考查时态。", "正解：{letter}", "정답: {letter}", "Respuesta: {letter}",
        "Réponse : {letter}", "Lösung: {letter}", "Ответ: {letter}", "Cevap: {letter}", "Jawaban: {letter}",
        "Odpowiedź: {letter}", "Vastaus: {letter}", "Απάντηση: {letter}", "=> Chọn {letter}",
        "→ {letter}",
    ],
)  # fmt: skip
def test_a_key_under_each_question(pattern):
    first = pattern.format(letter="B", lower="b", word="went", number=2)
    second = pattern.format(letter="A", lower="a", word="drank", number=1)
    exam = exam_from_text(f"{ONE}{first}\n{TWO}{second}\n")
    assert (shown(exam), exam.left_out) == (KEYED, ())


KEYS = [
    "Answers\n1) b\n2) a",
    "Key: 1-B, 2-A",
    "KEY\n1B 2A",
    "Answer key\n1\n2\nB\nA",
    "Answers\n1\nB\n2\nA",
    "Answers: B, A",
    "Answers: went, drank",
    "Answers\n1. went\n2. drank",
    "Answers\nQ1: B\nQ2: A",
    "1. B\n2. A",
    "Answers\n1. B - a finished action\n2. A - the same tense",
    "Solutions\n1. (b) went\n2. (a) drank",
    "Answers and explanations\n1. B. She went home. The action is over.\n2. A. He drank tea.",
    "| Question | Answer |\n|---|---|\n| 1 | B |\n| 2 | A |",
    "题号\t1\t2\n答案\tB\tA",
    "Câu\t1\t2\nĐáp án\tB\tA",
    "Soluciones\n1. B\n2. A",
    "Vastaukset\n1. B  2. A",
    "Svar: 1 B 2 A",
    "Answers: 1.b; 2.a.",
    "Answers:\n1. ②\n2. ①",
    "Teacher's key\n1 B\n2 A",
    "Correct answers: 1 went 2 drank",
    "Answers\n1. Answer: B\n2. Answer: A",
]


@pytest.mark.parametrize("key", KEYS)
def test_a_key_at_the_end_or_in_a_file(key):
    exam = exam_from_text(f"{ONE}{TWO}\n{key}\n")
    assert (shown(exam), exam.left_out) == (KEYED, ())
    assert shown(with_key(exam_from_text(ONE + TWO), key.encode(), "key.txt")) == KEYED


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("*{label}. {word}", "{label}. {word}"),
        ("{label}. *{word}", "{label}. {word}"),
        ("{label}. {word} ✓", "{label}. {word}"),
        ("✔ {label}) {word}", "{label}) {word}"),
        ("{label}. {word} (correct)", "{label}. {word}"),
        ("**{label}. {word}**", "{label}. {word}"),
        ("{label}. **{word}**", "{label}. {word}"),
        ("**{label}.** <u>{word}</u>", "**{label}.** {word}"),
        ("- [x] {word}", "- [ ] {word}"),
        ("[*] {word}", "[ ] {word}"),
        ("(x) {word}", "( ) {word}"),
        ("- **{label}) {word}**", "- {label}) {word}"),
        ("* {label}. {word} ✅", "* {label}. {word}"),
        ("{label}*. {word}", "{label}. {word}"),
        ("{label}. {word} <-- correct answer", "{label}. {word}"),
        ("[x] {label}. {word}", "[ ] {label}. {word}"),
        ("+ {word}", "- {word}"),
        ("{label}. {word} ✓", "{label}. {word} ✗"),
    ],
)
def test_a_marked_option(right, wrong):
    lines = []
    for stem, words, key in (("1. She ____ home.", "go went gone", 1), ("2. He ____ tea.", "drank drunk drink", 0)):
        lines.append(stem)
        for index, word in enumerate(words.split()):
            lines.append((right if index == key else wrong).format(label="ABC"[index], word=word))
    assert shown(exam_from_text("\n".join(lines))) == KEYED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"B {ONE}A {TWO}", KEYED),
        (f"__B__ {ONE}__A__ {TWO}", KEYED),
        (f"[b] {ONE}[a] {TWO}", KEYED),
        (f"_____ {ONE}_____ {TWO}", PLAIN),
        (ONE.replace("home.", "home. (B)") + TWO.replace("tea.", "tea.（ A ）"), KEYED),
        (ONE.replace("____", "__B__") + TWO.replace("____", "__A__"), KEYED),
        (ONE.replace("gone", "gone  Answer: B") + TWO.replace("drink", "drink (Ans: A)"), KEYED),
        (
            "She ____ home.\nA. go\nB. went\nC. gone\nANSWER: B\nHe ____ tea.\nA) drank\nB) drunk\nC) drink\nANSWER: A",
            KEYED,
        ),
        ("1. She ____ home. A. go B. went C. gone 2. He ____ tea. A. drank B. drunk C. drink", PLAIN),
        ("1. She ____ home. (go / went / gone)\n2. He ____ tea. (drank, drunk, drink)", PLAIN),
        ("1. She ____ home.\ngo / went / gone\n2. He ____ tea.\ndrank / drunk / drink", PLAIN),
        ("1. She ____ home.\ngo\nwent\ngone\n\n2. He ____ tea.\ndrank\ndrunk\ndrink\n", PLAIN),
        ("1. She [ 1 ] home.\n① go ② went ③ gone\n2. He [ 2 ] tea.\n① drank ② drunk ③ drink", PLAIN),
        ("問1 She (    ) home.\nア go　イ went　ウ gone\n問2 He (    ) tea.\nア drank　イ drunk　ウ drink", PLAIN),
        ("1. She … home.\n1) go\n2) went\n3) gone\n2. He … tea.\n1) drank\n2) drunk\n3) drink", PLAIN),
        ("1. She ____ home.\n2. He ____ tea.\n\n1. A. go B. went C. gone\n2. A. drank B. drunk C. drink", PLAIN),
        (
            "### Question 1\nShe \\_\\_\\_ home.\n- A. go\n- B. went\n- C. gone\n\n**2.** He ___ tea.\n" + TWO[16:],
            PLAIN,
        ),
        ("Câu 1 (NB): " + ONE[3:] + "Câu 2. " + TWO[3:], PLAIN),
        ("1.（单选题，2分）" + ONE[3:] + "2.【单选题】" + TWO[3:], PLAIN),
        ("1. (Multiple Choice, 2 pts) " + ONE[3:] + TWO.replace("tea.", "tea. [2 marks]"), PLAIN),
        ("1. Choose the correct verb: " + ONE[3:] + "2. Complete the sentence.\n" + TWO[3:], PLAIN),
        (ONE.replace("home.", "home. (Cô ấy đã về nhà.)") + TWO.replace("tea.", "tea.\nAnh ấy đã uống trà."), PLAIN),
        (ONE.replace("home.", "home.（彼女は家に帰った。）") + TWO.replace("tea.", "tea. 그는 차를 마셨다."), PLAIN),
        ("1- She ____ home.\na- go   b- went   c- gone\n2- He ____ tea.\na- drank   b- drunk   c- drink", PLAIN),
        ("1/ She ____ home.\na/ go   b/ went   c/ gone\n2/ He ____ tea.\na/ drank   b/ drunk   c/ drink", PLAIN),
        ("I. Choose.\n" + ONE + "\n12\n\n" + TWO, PLAIN),
        ("1. It ended in ____.\n(A) 1990\n(B) 15\n(C) 2.5", "It ended in [1: 1990|15|2.5]."),
        ("1. ----, he left.\nA) Sadly B) Sad", "[1: Sadly|Sad], he left."),
        ("1. ---Tea? ---Yes, ---.\nA. please B. sorry", "---Tea? ---Yes, [1: please|sorry]."),
        ("1. Tom: Thanks!\nAnn: ____\nA. Not at all.  B. Me too.", "Tom: Thanks!\nAnn: [1: Not at all.|Me too.]"),
        ("1. A: Tea?\nB: ____.\nA. Yes  B. It is", "A: Tea?\nB: [1: Yes|It is]."),
        ("1. Well... she ____ home.\nA. go B. went", "Well... she [1: go|went] home."),
        (
            "It cost (£5/kg) and he (go / went) on 3/4 (and/or later).",
            "It cost (£5/kg) and he [1: go|went] on 3/4 (and/or later).",
        ),
        ("He left in 1999. ____ he came back.\nA. Later B. Then", "He left in 1999. [1: Later|Then] he came back."),
        ("1911 was dry. We ____ home.\nA. go B. went", "1911 was dry. We [1: go|went] home."),
        ("1. The ____ left.\nA. dog, and\nB. dog; and,\nC. dog and", "The [1: dog, and|dog; and,|dog and] left."),
        ("Read on, said Tom.\n" + STORY, "Read on, said Tom.\n" + STORY_READ),
        ("Choose a job that you love, people say.\n" + STORY, "Choose a job that you love, people say.\n" + STORY_READ),
        (
            "There are two answers to every question in life.\n" + STORY,
            "There are two answers to every question in life.\n" + STORY_READ,
        ),
        ("Part of the problem is sleep.\n" + STORY, "Part of the problem is sleep.\n" + STORY_READ),
        ("Some words are missing from this story. Which word goes in each space?\n" + STORY, STORY_READ),
        ("Below is a short text with two gaps. Under it are the choices for each.\n\n" + STORY, STORY_READ),
        ("Lee el texto y elige la opción correcta para cada hueco.\n\n" + STORY, STORY_READ),
        ("Choose the best word for each blank. " + STORY, STORY_READ),
        ("We __1__ to __2__.\nChoose the best answer:" + OPTIONS, STORY_READ),
        ("Options" + OPTIONS + "We __1__ to __2__.", STORY_READ),
        ("We __1__ to __2__.\nBlank 1: A. ran B. sat\nBlank 2: A. bed B. it", STORY_READ),
        ("We __1__ to __2__.\n|   | A | B |\n|---|---|---|\n| 1 | ran | sat |\n| 2 | bed | it |", STORY_READ),
        ("We __1__ to __2__.\n1. ran, sat\n2. bed, it", STORY_READ),
        ("We __1__\n1. A. ran B. sat\nto __2__.\n2. A. bed B. it", STORY_READ),
        ("We (1) ran / sat to (2) bed / it.", None),
        ("We ❶ to ❷.\n❶ A. ran B. sat\n❷ A. bed B. it", STORY_READ),
        ("We <u>  1  </u> to <span style='text-decoration: underline'>2</span>." + OPTIONS, STORY_READ),
        ("Word bank: ran, bed, it\nWe ____ to ____.", "We [1: ran|bed|it] to [2: ran|bed|it]."),
        ("A. ran  B. bed  C. it\nWe __7__ to __8__.\nKey: 7. ran 8. B", "We [7: ran*|bed|it] to [8: ran|bed*|it]."),
        (
            "We {1:MCS:%100%ran#Yes~%0%sat} to {:MULTICHOICE_V:it~=bed} {1:SA:=now}.",
            "We [1: ran*|sat] to [2: it|bed*]....",
        ),
        ("::7::[html]<p>She ____ home.</p> {\n~go#No\n=went#Yes\n}\n\nTrue? {T}", "She [7: go|went*] home."),
    ],
)
def test_layouts(text, expected):
    if expected is None:
        with pytest.raises(ClozeError):
            exam_from_text(text)
    else:
        assert shown(exam_from_text(text)) == expected


STEMS, WORDS = ("She ____ home.", "He ____ tea."), (["go", "went", "gone"], ["drank", "drunk", "drink"])


@pytest.mark.parametrize(
    "record",
    [
        lambda stem, words, key: {"question": stem, "choices": words, "correctIndex": key},
        lambda stem, words, key: {"q": stem, "answers": words, "correct": key},
        lambda stem, words, key: {"text": stem, "options": dict(zip("abc", words, strict=True)), "answer": "abc"[key]},
        lambda stem, words, key: {"stem": stem, "1": words[0], "2": words[1], "3": words[2], "anwser": words[key]},
        lambda stem, words, key: {
            "prompt": stem,
            "options": list(map("{}) {}".format, "ABC", words, strict=False)),
            "key": "ABC"[key],
        },
        lambda stem, words, key: {"title": stem, "answers": [{"text": w, "isCorrect": w == words[key]} for w in words]},
        lambda stem, words, key: {"question": stem, "options": words, "answer": words[key], "solution": "It is over."},
        lambda stem, words, key: {"question": stem, "options": words, "type": "mc", "rightOne": "ABC"[key]},
        lambda stem, words, key: {
            "question": {"stem": stem, "choices": [{"label": a, "text": w} for a, w in zip("ABC", words, strict=True)]},
            "answerKey": "ABC"[key],
        },
    ],
)
def test_json_fields(record):
    records = [record(*fields) for fields in zip(STEMS, WORDS, (1, 0), strict=True)]
    assert shown(exam_from_text(json.dumps({"quiz": {"name": "Verbs", "items": records}}))) == KEYED


@pytest.mark.parametrize(
    "table",
    [
        "Question - max 120 characters,Answer 1 - max 75,Answer 2 - max 75,Answer 3 - max 75,Answer 4 - max 75,"
        "Time limit (sec),Correct answer(s) - choose at least one\n{0},go,went,gone,,20,2\n{1},drank,drunk,drink,,20,1",
        'Question #,Question Text,Answer 1,Answer 2,"Answer 3\n(Optional)",Correct Answer(s)\n'
        "1,{0},go,went,gone,2\n2,{1},drank,drunk,drink,1",
        "sentence,options,label\n{0},\"['go', 'went', 'gone']\",1\n{1},\"['drank', 'drunk', 'drink']\",0",
        "Pregunta,A,B,C,Respuesta\n{0},go,went,gone,B\n{1},drank,drunk,drink,A",
        "Exercise,First,Second,Third,Right one\n{0},go,went,gone,went\n{1},drank,drunk,drink,drank",
        "question,A,B,C,Which is right,notes\n{0},go,went,gone,B,easy\n{1},drank,drunk,drink,A,hard",
        "question,A,B,C,answer,solution\n{0},go,went,gone,option_b,Past.\n{1},drank,drunk,drink,option_a,Past.",
        "{0},go,went,gone,B\n{1},drank,drunk,drink,A",
        "question,A,B,C\n{0},go,*went,gone\n{1},*drank,drunk,drink",
        "MC\t{0}\tgo\tincorrect\twent\tcorrect\tgone\tincorrect\nMC\t{1}\tdrank\tcorrect\tdrunk\tincorrect\tdrink\tincorrect",
    ],
)
def test_table_headers(table):
    assert shown(exam_from_text(table.format(*STEMS), "bank.csv")) == KEYED


def test_a_line_separator_inside_a_json_string_is_text():
    record = {"article": "One\u2028two _.", "options": [["a", "b"]]}
    (passage,) = exam_from_text(json.dumps(record, ensure_ascii=False)).passages
    assert passage.segments == ("One\u2028two ", ".")


def test_reading_questions_are_listed_and_not_answered():
    text = "Tom has a bike.\n1. Who has one? (   )\nA. Tom  B. Mia\nAnswer: A\n"
    with pytest.raises(ClozeError, match=r"question 1 \(line 2\): it is a reading question"):
        exam_from_text(text)
    exam = exam_from_text(f"{text}Part 2\n{TWO}")
    assert [item.number for item in exam.left_out] == [1]
    assert shown(exam) == "He [2: drank|drunk|drink] tea."


@pytest.mark.parametrize(("keys", "expected"), [("a b", [0, 1]), ("a the", [1, 1]), ("a (b)", [0, 1]), ("A b", [0, 1])])
def test_the_other_keys_say_whether_a_is_a_letter_or_a_word(keys, expected):
    first, second = keys.split()
    text = f"1. I am ____ cat.\na) an b) a\nAnswer: {first}\n2. In ____ end.\na) an b) the\nAnswer: {second}"
    assert [passage.blanks[0].answer for passage in exam_from_text(text).passages] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1. I am ____ cat.\na) an b) a\nAnswer: a", "could be a letter or an option's text"),
        (ONE + "Answer: A (went)", "neither an option nor a letter"),
        (ONE + "Answer: A, C", "several answers"),
        ("1. She ____ home.\n*A. go\n*B. went\nC. gone", "several options are marked"),
        (f"Part 1\n{ONE}Part 2\n{ONE}Answer key\n1. B", "not clear which part"),
        ('[{"question": "I ___.", "options": ["a", "b", "c"], "answer": 1}]', "count from 0 or from 1"),
    ],
)
def test_an_ambiguous_key_is_named(text, message):
    with pytest.raises(ClozeError, match=message):
        exam_from_text(text)


@pytest.mark.parametrize(("rule", "is_bank"), [("", True), ("Words may be used more than once.", False)])
def test_a_bank_word_is_used_once_unless_the_paper_says_otherwise(rule, is_bank):
    text = f"Fill each gap with a word from the box. {rule}\nran   bed   it\nWe __1__ to __2__."
    assert exam_from_text(text).passages[0].word_bank is is_bank


def test_a_dataset_never_loses_a_broken_item_in_silence():
    exam = exam_from_text("question,A,B,answer\nI ___.,go,am,A\nI ___.,go,,A\n", "train.csv")
    with pytest.raises(ClozeError, match=r"train\.csv: question 2 \(line 3\)"):
        exam.unbroken_passages()


EXCERPTS = Path(__file__).with_name("excerpts")
"""Model-written, after the layouts of national exams, course books and quiz programs."""


@pytest.mark.parametrize(("name", "expected"), json.loads((EXCERPTS / "expected.json").read_bytes()).items())
def test_an_excerpt_is_read_whole(name, expected):
    exam = read_exam(EXCERPTS / name)
    assert (shown(exam), exam.left_out) == (expected, ())


def test_a_markdown_heading_may_have_a_no_break_space():
    assert shown(exam_from_text(f"###\xa0{ONE}### {TWO}")) == PLAIN


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4. It ____ in\n2013.\nA. opened  B. opens\n", "It [4: opened|opens] in 2013."),
        ("4. She ____ when she was\n15.\nA. left  B. leaves\n", "She [4: left|leaves] when she was 15."),
        ("A short quiz\n5.\nHe ____ tea.\nA. drank  B. drunk\n", "He [5: drank|drunk] tea."),
        ("1. ____ it rained.\nA. However    B.\nBecause    C. If\nD. So\n", "[1: However|Because|If|So] it rained."),
        ("1. Go to ____.\nA. Rome    B. New\nYork    C. Oslo\nD. Bern\n", "Go to [1: Rome|New York|Oslo|Bern]."),
        ("Choose the best option for each of the blanks from\n1 to 2.\n" + STORY, STORY_READ),
        ("Choose the best option for each of the blanks from 1 to\n2.\n" + STORY, STORY_READ),
    ],
)
def test_a_line_may_wrap_anywhere(text, expected):
    assert shown(exam_from_text(text)) == expected
