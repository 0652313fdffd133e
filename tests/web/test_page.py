"""The page in a real browser, with a model that always prefers the option that is first in the alphabet."""

import csv
import dataclasses
import io
import threading

import docx
import pytest

from cloze import writing
from cloze.web import writing as writing_routes
from cloze.writing import Draft, Item

pytest.importorskip("selenium")
from selenium.webdriver import Keys

TEXT = """Tom was hungry, so he __1__ an apple. Then he went __2__ to work, and he was __3__ all day.
1. A. ate  B. sang  C. wrote
2. A. up  B. back  C. over
3. A. busy  B. tall  C. wet
"""
EXAM = TEXT + "Answers: 1-3 ACA\n"
SECOND = "The dog __4__ at the cat, and the cat __5__ up a tree.\n4. A. barked  B. read\n5. A. ran  B. wrote\n"
CLASS = "Name,1,2,3\nAnn,A,B,A\nBo,A,B,A\n=Cy <img src=x>,B,C,B\nDee,C,C,C\nAnn,,,\n"


@pytest.fixture
def ready(page, model):
    model.start_loading()
    page.driver.get(page.address)
    return page


def test_a_teacher_checks_a_paper_marks_a_class_and_takes_both_away(ready, scorer):
    page = ready
    assert page.fits_a_phone()
    page.drop("Unit 3.txt", EXAM)
    page.see(".doubt", 'The key says C "over"')
    assert page.texts(".paper .gap") == ["1ate", "2over", "3busy"]
    assert page.fits_a_phone()

    page.click("[data-view=mark]")
    page.drop("7B.csv", CLASS)
    page.see(".flag", 'both prefer B "back"')
    assert page.texts(".pupils tbody tr")[1:] == [
        "Bo 2/3 67% 2",
        "=Cy <img src=x> 1/3 33% 1, 3",
        "Dee 1/3 33% 1, 3",
        "Ann 0/3 answered nothing",
    ]
    assert page.fits_a_phone()
    page.click(".flag button")
    page.see(".pupils tr", "Bo 3/3")

    page.driver.refresh()
    page.see(".pupils tr", "Bo 3/3")
    rows = csv.DictReader(io.StringIO(page.download("marks/csv", "Unit 3 marks.csv").decode()))
    assert [(row["name"], row["score"]) for row in rows][1:3] == [("Bo", "3"), ("'=Cy <img src=x>", "0")]

    page.click("[data-view=export]")
    key = docx.Document(io.BytesIO(page.download("exam/key", "Unit 3 key.docx")))
    assert key.paragraphs[2].text == "2.\tB  (back)"
    assert b"agrees with the key on 3 of 3" in page.download("check", "Unit 3 check.html")
    assert page.fits_a_phone()

    page.click("[data-view=check]")
    page.see(".doubt.settled", "You changed the key from C to B.")
    assert len(scorer.passages) == 1, "a new key needs no new answers"
    requests = page.run("return performance.getEntriesByType('resource').map(entry => entry.name)")
    assert all(request.startswith(page.address) for request in requests)


def test_the_download_shows_its_progress_and_answers_come_passage_by_passage(page, model, scorer, monkeypatch):
    monkeypatch.setattr("cloze.web.checking._BLANKS_A_STEP", 1)
    scorer.may_load.clear()
    scorer.load_errors.append("The connection broke.")
    scorer.turns = threading.Semaphore(1)
    model.start_loading()
    page.driver.get(page.address)
    page.paste("#text", f"{TEXT}\n{SECOND}")
    page.see("#model", "Downloading the model… 25%")
    page.see(".summary", "5 blanks in 2 passages, with no key.")

    scorer.may_load.set()
    page.see("#model", "The connection broke.")
    page.click("#model-retry")
    page.see(".working", "3 of 5 answered")
    assert page.texts(".paper .gap") == ["1ate", "2back", "3busy", "4", "5"]
    scorer.turns.release()
    page.see(".all-well")
    assert page.texts("#model, .working") == []


def test_a_fault_is_named_and_corrected_in_place(ready):
    page = ready
    page.drop("broken.txt", TEXT.replace("2. A. up  B. back  C. over\n", ""))
    page.see("#check-problem", "blank 2")
    page.driver.refresh()
    page.click("#check-problem .link")
    assert page.run("return getSelection().toString()") in TEXT.splitlines()

    page.press(Keys.CONTROL, Keys.END)
    page.press(Keys.UP, "2. A. up  B. back\n")
    page.see(".summary", "3 blanks")
    assert page.texts("#check-problem") == []

    page.click("#start-again")
    assert page.find("#text").get_property("value") == ""
    page.click("#toast-action")
    page.see(".summary", "3 blanks")


def test_the_key_can_be_set_by_keyboard_and_the_print_has_no_controls(ready):
    page = ready
    page.paste("#text", EXAM)
    page.see(".doubt")
    page.press(Keys.TAB)
    page.press(Keys.ARROW_LEFT)
    page.see(".doubt.settled")
    assert page.driver.switch_to.active_element.get_property("id") == "doubt-1-1"
    assert "2 B" in page.find("#text").get_property("value")

    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    controls, passages = page.texts("button, textarea"), page.texts(".passage")
    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert controls == [] and len(passages) == 1
    page.click("#restore-text")
    assert page.find("#text").get_property("value") == EXAM


def test_two_tabs_keep_their_own_work_and_markup_stays_text(ready):
    page = ready
    page.paste("#text", EXAM)
    page.see(".doubt")
    first = page.driver.current_window_handle
    page.driver.switch_to.new_window("tab")
    page.driver.get(page.address)
    attack = "<img src=x onerror=alert(1)>"
    page.drop("tags.json", f'{{"article": "He said {attack} and then he _ home.", "options": [["{attack}", "went"]]}}')
    page.see(".option.is-choice", attack)
    assert page.run("return document.images.length") == 0
    page.driver.close()
    page.driver.switch_to.window(first)
    page.driver.refresh()
    page.see(".passage", "Tom was hungry")


def test_without_a_key_the_models_answers_are_used_only_when_asked_for(ready):
    page = ready
    page.drop("Quiz.txt", TEXT)
    page.see(".all-well")
    page.click("[data-view=export]")
    page.click("[data-download='exam/gift']")
    page.see("#export-problem", "question 1 has no answer")
    page.click("[data-view=mark]")
    page.drop("7B.csv", CLASS)
    page.see("#marks", "The exam has no key.")
    page.click("#marks-model-key")
    page.see("#marks", "Marked with the model's answers")
    page.click("[data-view=export]")
    assert b"(with the model's answers)" in page.download("exam/gift", "Quiz.gift")


STORY = "😀 " + "The old man walked to the market, and he bought some bread for his family. " * 5


def item_at(start):
    word = STORY[start:].split()[0].strip(",.")
    return Item(start, start + len(word), (word, "red", "green", "blue"), 0)


def test_a_written_exam_is_edited_and_exported(ready, monkeypatch):
    """The writer's own choices need a real model, so here each of its calls does the plainest thing."""

    def swap(draft, model, index, option):
        options = list(draft.items[index].options)
        options[option] = "pink"
        return dataclasses.replace(draft, items=(dataclasses.replace(draft.items[index], options=tuple(options)),))

    def move(draft, model, index, start):
        return dataclasses.replace(draft, items=(item_at(start),))

    walked, market = STORY.index("walked"), STORY.index("market")
    monkeypatch.setattr(
        writing, "write", lambda text, model, request: Draft(text.strip(), (item_at(walked),), (), request)
    )
    monkeypatch.setattr(
        writing, "sites", lambda draft, model: [(market, market + 6)] * (draft.items[0].start != market)
    )
    monkeypatch.setitem(writing_routes._EDITS, "move", (move, ("blank", "start")))
    monkeypatch.setitem(writing_routes._EDITS, "swap", (swap, ("blank", "option")))

    page = ready
    page.click("[data-view=write]")
    page.paste("#story", "Too short.")
    page.click("#story-form .primary")
    page.see("#write-problem", "words")
    assert page.find("#story").get_property("value") == "Too short."
    page.drop("story.txt", STORY)
    page.see("#toast", "Opened story.txt")
    page.click("#story-form .primary")
    page.click("#move-0")
    page.press(Keys.ARROW_RIGHT)
    page.press(Keys.ENTER)
    page.see("#draft .gap", "1market")
    page.driver.refresh()
    page.click("#swap-0-2")
    page.see("#draft .options", "pink")
    assert page.fits_a_phone()
    page.click("#use-draft")
    assert b"to the {=market ~red ~pink ~blue}, and" in page.download("exam/gift", "Cloze test.gift")
