import docx

EXAM = "She __1__ home, and saw __2__ dog.\n1. A. went B. blue\n2. A. an B. a\n"


def test_a_word_paper_comes_with_its_key_and_replaces_no_input(cloze):
    (cloze.folder / "unit.txt").write_text(EXAM)
    (cloze.folder / "unit.key").write_text("1-2 AB")
    run = cloze("export", "unit.txt", "--key=unit.key", "--output=paper.docx", "--title=Unit 3")
    assert run.err == "Wrote paper.docx and paper-key.docx.\n"
    key = [paragraph.text for paragraph in docx.Document(cloze.folder / "paper-key.docx").paragraphs]
    assert key == ["Answer key: Unit 3", "1.\tA  (went)", "2.\tB  (a)"]

    assert "would be replaced" in cloze("export", "paper.docx", "--output=paper.docx", fails=True).err
    assert "question 1 has no answer" in cloze("export", "paper.docx", "--format=gift", fails=True).err
    assert "{=went ~blue}" in cloze("export", "paper.docx", "--key=paper-key.docx", "--format=gift").out
