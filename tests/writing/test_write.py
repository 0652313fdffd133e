import collections
import dataclasses
import itertools
import json
import textwrap

import numpy as np
import pytest

from cloze import writing
from cloze.errors import ClozeError
from cloze.exams.canonical import as_text
from cloze.exams.exam import Exam
from cloze.exams.read import exam_from_text
from cloze.writing import Draft, Request, lexicon, story
from cloze.writing.writer import spread_answers


def wrong(item):
    return [option for at, option in enumerate(item.options) if at != item.answer]


def keys(draft):
    return [item.word.text for item in draft.items]


def marked(reciter, *phrases, **request):
    text = reciter.story
    for phrase in phrases:
        assert phrase.replace("[", "").replace("]", "") in text
        text = text.replace(phrase.replace("[", "").replace("]", ""), phrase, 1)
    return writing.write(text, reciter.model, Request(**request))


def test_an_exam_is_spread_mixed_and_reads_back(reciter):
    draft = writing.write(reciter.story, reciter.model, Request(blanks=12))
    assert len(draft.items) == 12 and not draft.notes
    assert draft.passage().filled().split() == reciter.story.split()
    assert draft.items[0].start > draft.text.index("after the lighthouse.")
    assert {item.start * 6 // len(draft.text) for item in draft.items} == set(range(6))
    assert all(second.start - first.end >= 20 for first, second in itertools.pairwise(draft.items))
    assert 2 <= sum(item.tests == "grammar" for item in draft.items) <= 6
    assert set(collections.Counter(item.answer for item in draft.items).values()) == {3}
    assert not {"Nora", "Tom"} & set(keys(draft))
    (read,) = exam_from_text(as_text(Exam((draft.passage(),)))).passages
    assert read.blanks == draft.passage().blanks and read.filled().split() == reciter.story.split()


def test_the_seed_alone_changes_the_exam(reciter):
    first, again, other = (writing.write(reciter.story, reciter.model, Request(8, seed=seed)) for seed in (1, 1, 2))
    assert first == again and keys(first) != keys(other)


def test_only_sense_tells_the_options_apart(reciter):
    draft = marked(reciter, "a [small] island", "he [climbed]", "[Every] evening", "The [waves]", "a [box]")
    assert keys(draft) == ["small", "Every", "climbed", "waves", "box"]
    for item, form in zip(draft.items, ("JJ", None, "VBD", "NNS", "NN"), strict=True):
        assert len(set(item.options)) == 4
        for option in wrong(item):
            assert option.istitle() == item.word.has_capital and abs(len(option) - len(item.word.text)) <= 3
            assert option not in ("idiot", "hell")
            assert form is None or form in lexicon.lemmas_by_form(option)
    assert not any(map(lexicon.takes_an, [*draft.items[0].options, *draft.items[4].options]))


@pytest.mark.parametrize("member", ["first", "second"])
def test_a_word_that_either_model_accepts_is_not_offered(reciter, member):
    offered = wrong(marked(reciter, "The [waves]").items[0])
    getattr(reciter, member).also_fit["waves"] = " ".join(offered)
    assert not set(offered) & set(wrong(marked(reciter, "The [waves]").items[0]))


def test_a_word_that_the_text_does_not_give_back_is_left(reciter):
    before = keys(writing.write(reciter.story, reciter.model, Request(6)))
    reciter.first.forgotten.update(key.lower() for key in before)
    assert not set(before) & set(keys(writing.write(reciter.story, reciter.model, Request(6))))


def test_an_item_that_the_solver_doubts_is_dropped(reciter):
    reciter.doubts.add("waves")
    draft = marked(reciter, "The [waves]", "a [box]")
    assert keys(draft) == ["box"] and "waves" in draft.notes[0]
    with pytest.raises(ClozeError, match="surely wrong there: waves"):
        marked(reciter, "The [waves]")


def test_too_few_sites_give_fewer_blanks_and_a_note(reciter):
    draft = writing.write(reciter.story, reciter.model, Request(blanks=90))
    assert 20 < len(draft.items) < 90 and f"Wrote {len(draft.items)} blanks, not 90" in draft.notes[-1]


def test_listed_words_are_found_in_any_form(reciter):
    draft = writing.write(reciter.story, reciter.model, Request(words=("Wave", "hurry", "zebra", "look after")))
    assert keys(draft)[0] in ("looked", "after") and keys(draft)[1:] == ["waves", "hurried"]
    assert draft.notes == ("Not in the text: zebra.",)
    assert {"waves"} < set(keys(writing.write(reciter.story, reciter.model, Request(5, words=("wave",)))))


def test_a_long_list_gives_a_spread_choice_of_its_words(reciter):
    listed = [word.text for word in story.words_of(reciter.story)] + [f"absent{number}" for number in range(30)]
    draft = writing.write(reciter.story, reciter.model, Request(6, words=tuple(listed)))
    assert {item.start * 3 // len(draft.text) for item in draft.items} == {0, 1, 2} and len(draft.items) == 6
    assert draft.notes[-1].endswith("absent9 and 20 more.")


def test_a_marked_word_that_is_never_blanked_gets_a_note(reciter):
    draft = marked(reciter, "The [waves]", "[a] box", "[Don't]")
    assert keys(draft) == ["waves"] and draft.notes[0].endswith("never are: a, Don't.")


def test_edits_give_checked_drafts_that_survive_json(reciter):
    draft = marked(reciter, "The [waves]", "a [box]")
    (start, _) = next(span for span in writing.sites(draft, reciter.model) if draft.text[slice(*span)] == "medicine")
    moved = writing.move_blank(draft, reciter.model, 1, start + 2)
    assert keys(moved) == ["medicine", "waves"] and moved.items[1] == draft.items[0]

    seen, at = set(moved.items[0].options), (moved.items[0].answer + 1) % 4
    for _ in range(3):
        before, moved = moved.items[0], writing.swap_option(moved, reciter.model, 0, at)
        assert [a != b for a, b in zip(before.options, moved.items[0].options, strict=True)] == list(np.arange(4) == at)
        assert moved.items[0].options[at] not in seen
        seen.update(moved.items[0].options)
    assert Draft.from_dict(json.loads(json.dumps(dataclasses.asdict(moved)))) == moved

    reciter.second.also_fit["medicine"] = moved.items[0].options[at]
    (item,) = writing.remove_blank(moved, reciter.model, 1).items
    assert item.concerns == (f'{"ABCD"[at]} "{item.options[at]}" may fit too.',)


def test_edits_that_cannot_be_made_say_why(reciter):
    draft = marked(reciter, "The [waves]")
    item, model = draft.items[0], reciter.model
    for message, edit in {
        "Only a wrong option": lambda: writing.swap_option(draft, model, 0, item.answer),
        "no blank 4": lambda: writing.remove_blank(draft, model, 3),
        "at least one": lambda: writing.remove_blank(draft, model, 0),
        "blank already": lambda: writing.add_blank(draft, model, item.start),
        "no word": lambda: writing.add_blank(draft, model, item.end),
        "another word": lambda: writing.add_blank(draft, model, draft.text.index("ninety")),
    }.items():
        with pytest.raises(ClozeError, match=message):
            edit()


@pytest.mark.parametrize("damage", [{"start": 3}, {"answer": 4}, {"answer": -1}, {"options": ["a", 1]}, {"x": 1}])
def test_a_damaged_draft_is_refused(reciter, damage):
    item = {"start": 4, "end": 14, "options": ["Lighthouse", "b", "c", "d"], "answer": 0}
    assert Draft.from_dict({"text": reciter.story, "items": [item]}).items
    with pytest.raises(ClozeError, match="damaged"):
        Draft.from_dict({"text": reciter.story, "items": [item | damage]})


@pytest.mark.parametrize("count", [1, 2, 15, 99])
def test_keys_are_spread_over_the_letters(count):
    answers = spread_answers(count, np.random.default_rng(count))
    assert np.ptp(np.bincount(answers, minlength=4)) <= 1
    assert max(len(list(run)) for _, run in itertools.groupby(answers)) <= 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "too short"),
        ("The cat sat on the mat.", "too short"),
        ("The cat sat on the mat. " * 501, "too long"),
        ("Le chat dort toujours dans la cuisine pendant que nous mangeons. " * 6, "not English"),
        ("我们每天早上七点起床，然后去学校上课。" * 10, "not English"),
        ("The cat sat on the ____ all day. " * 8, "already has blanks"),
    ],
    ids=lambda value: value[:12],
)
def test_unusable_text_gets_a_message(text, message):
    with pytest.raises(ClozeError, match=message):
        story.prepare(text)


def test_wrapped_lines_and_invisible_marks_change_nothing(reciter):
    wrapped = "\r\n\r\n".join("\r\n".join(textwrap.wrap(paragraph, 70)) for paragraph in reciter.story.split("\n\n"))
    typed = "\ufeff" + wrapped.replace("island", "is\xadland").replace(" the ", "\xa0the  ")
    assert story.prepare(typed) == story.prepare(reciter.story)


@pytest.mark.parametrize("word", ["hour", "honest", "umbrella", "unimportant", "uninvited", "egg", "onion"])
def test_an(word):
    assert lexicon.takes_an(word)


@pytest.mark.parametrize("word", ["university", "useful", "European", "one", "house", "unit", "usual"])
def test_a(word):
    assert not lexicon.takes_an(word)
