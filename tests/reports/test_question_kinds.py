import json

import pytest

from cloze import Blank, Passage
from cloze.reports import question_kinds as kinds


def question(options, answer=0):
    return Passage("", ("The Dog barked, and then", "again."), (Blank(1, tuple(options.split("|")), answer),))


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ("go|went|gone|going", kinds.FORMS),
        ("has gone|to go|was going|goes", kinds.FORMS),
        ("care|careful|carefully|cared", kinds.FORMS),
        ("is|are|was|been", kinds.FORMS),
        ("took off|gave up|put on|left", kinds.PHRASES),
        ("look at|look for|look after|look up", kinds.PHRASES),
        ("a|an|the|/", kinds.FUNCTION_WORDS),
        ("However|Therefore|Besides|Luckily", kinds.FUNCTION_WORDS),
        ("dog|cat|bird|fish", kinds.RECURRING),
        ("cat|dog|bird|fish", kinds.CONTENT_WORDS),
        ("12|13|14|15", kinds.CONTENT_WORDS),
    ],
)
def test_the_rules(options, kind):
    passage = question(options)
    assert kinds.kind_of(passage, passage.blanks[0]) == kind


def test_a_pair_is_compared_within_each_kind_on_questions_that_tell_them_apart():
    passages = [question("go|went"), question("sat|sit"), question("in|on"), question("at|by")]
    forms, function_words = kinds.analyse(passages, {"first": "AABB", "second": "ABBB"}, 5)
    assert (forms["accuracy"], forms["difference"]) == ({"first": 100, "second": 50}, 50)
    assert [example["answers"] for example in forms["examples"]] == [{"first": "sat", "second": "sit"}]
    assert (function_words["questions"], function_words["examples"]) == (2, [])


def test_the_command_accounts_for_every_question(call):
    call("train", "--dataset=sample/questions", "--row=A: model=random", "--row=B: model=random seed=1")
    arguments = ["errors", "runs/results.json", "--dataset=sample/questions", "--rows=B"]
    report = json.loads(call(*arguments, "--format=json").out)["kinds"]
    right = sum(kind["questions"] * kind["accuracy"]["B"] for kind in report)
    assert right / 21 == pytest.approx(call.rows()["B"]["accuracy"], abs=0.02)
    assert "The kinds are ours" in call(*arguments).out and "____" in call(*arguments).out
