"""What the solver does for every model: capitals, word banks, several gaps, and text that is not English."""

import numpy as np
import pytest

from cloze import Blank, ClozeError, Model, Passage
from cloze.models import capitals
from cloze.models.judgement import Judgement
from cloze.text.english import is_english_passage


class Lookup:
    """A scorer that minds case: it knows a weight for some spellings, and gives all others next to none."""

    def __init__(self, **weights):
        self.weights = weights

    def judge(self, passages):
        blanks = [blank for passage in passages for blank in passage.blanks]
        rows = [np.array([self.weights.get(option, 1e-6) for option in blank.options]) for blank in blanks]
        return [Judgement(row / row.sum(), row >= 1) for row in rows]


def item(text, options, **settings):
    segments = tuple(text.split("_"))
    blanks = tuple(Blank(number, tuple(options.split(","))) for number in range(1, len(segments)))
    return Passage("item", segments, blanks, **settings)


@pytest.mark.parametrize("case", [str.upper, str.capitalize, str.title])
@pytest.mark.parametrize("options", ["slept,ran,wrote", "Monday,Friday,Sunday"])
def test_capitals_that_a_row_shares_change_nothing(case, options):
    model = Model(Lookup(slept=0.1, ran=3, wrote=1, Monday=2, Friday=0.5, Sunday=0.1, RAN=0.01, friday=0.2))
    typed = ",".join(map(case, options.split(",")))
    plain, other = model.solve([item("The dog _ home.", options), item("The dog _ home.", typed)])
    assert other.probabilities == pytest.approx(plain.probabilities)
    assert other.fits == plain.fits and other.text == case(plain.text)


@pytest.mark.parametrize(
    ("options", "at_start", "rows"),
    [
        ("may,May,can", False, ["may,May,can"]),
        ("May,MAY,Can", False, ["May,MAY,Can"]),
        ("HE,I,/", False, ["he,I,/", "He,I,/", "HE,I,/"]),
        ("However,Besides", True, ["However,Besides"]),
        ("HOWEVER,AFTER ALL", True, ["However,After all", "However,After All"]),
        ("Go to Rome,Went home", False, ["go to Rome,went home", "Go to Rome,Went home"]),
        ("I'M,DON'T", False, ["I'm,don't", "I'm,Don't", "I'M,DON'T"]),
        ("1,2", False, ["1,2"]),
    ],
)
def test_the_spellings_of_a_row(options, at_start, rows):
    assert [",".join(row) for row in capitals.spellings(tuple(options.split(",")), at_start)] == rows


def test_a_text_in_capitals_is_read_in_sentence_case():
    spelt = capitals.with_all_spellings(item("IT RAINED. SO I _ HOME.", "went,go"))
    assert spelt.segments == ("It rained. So I ", " home.")


def test_a_word_bank_is_used_once_even_in_capitals():
    words = ",".join(["RED", "BLUE", *(letter * 3 for letter in "ABCDEFGHJKLMN")])
    answers = Model(Lookup(red=9, blue=1)).solve([item("A _ hat and a _ coat.", words, word_bank=True)])
    assert sorted(answer.text for answer in answers) == ["BLUE", "RED"]
    assert answers[0].probabilities[:2] == pytest.approx((0.5, 0.5), abs=1e-3)


def test_an_option_for_two_gaps_fits_only_if_both_parts_do():
    blank = Blank(1, ("an; the", "an; a", "a; the"), gaps=2)
    (answer,) = Model(Lookup(an=3, the=2, a=0.5)).solve([Passage("", ("It is ", " egg in ", " box."), (blank,))])
    assert answer.fits == (True, False, False)
    assert answer.probabilities == pytest.approx(np.array([6, 1.5, 1]) / 8.5)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Hier, Marie est allée au marché. Elle a _ des pommes.", "acheté,dormi"),
        ("Nous _ très contents.", "sommes,sont"),
        ("Ich _ ein Mann.", "bin,bist,ist"),
        ("No me _ el café.", "gusta,gustan"),
        ("Hij _ een goede man.", "is,zijn"),
        ("Я _ в школу.", "иду,идёт"),
        ("我 _ 学生。", "是,有"),
        ("Zxq vrrp glorf _ blib wug snarf.", "frob,quux"),
        ("Asdf jkl qwer zxcv _ uiop hjkl.", "go,went"),
        ("ELLE A _ DES POMMES AU MARCHÉ.", "ACHETÉ,DORMI"),
    ],
)
def test_other_languages_get_no_verdict(text, options):
    english = item("She _ home.", "went,go")
    before, answer, after = Model(Lookup(went=2)).solve([english, item(text, options), english])
    assert "not English" in answer.unjudged and before.text == after.text == "went"
    with pytest.raises(ClozeError, match="not English"):
        _ = answer.letter


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("_?", "Why,Who"),
        ("Tom _ a pen.", "has,have"),
        ("Xiao Wang and Zhang Wei _ jiaozi.", "eat,eats"),
        ("My favourite colour _ grey.", "is,are"),
        ("Two _ .", "childs,childes,children,childrens"),
        ("He has _ (勇气).", "courage,money"),
        ("Siobhan _ tapas, paella and churros.", "likes,like"),
        ("Nguyen Thi Hoa _ in Da Nang.", "lives,live"),
        ("3 + 4 = _", "7,8"),
        ("She recieved teh _ .", "letter,ladder"),
    ],
)
def test_short_english_is_never_refused(text, options):
    assert is_english_passage(item(text, options))


@pytest.mark.parametrize(
    ("text", "options", "scored"),
    [
        ("We care _ it.", "about.,of.", "about,of"),
        ("We went _.", "home.,to.", "home,to"),
        ("It had _ Then we left.", "ended.,begun.", "ended.,begun."),
        ("It had _ we left.", "ended.,ended;", "ended.,ended;"),
    ],
)
def test_a_full_stop_that_a_row_shares_is_dropped_unless_the_sentence_ends_there(text, options, scored):
    assert ",".join(capitals.with_all_spellings(item(text, options)).blanks[0].options) == scored
