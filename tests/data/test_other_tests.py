"""MSR Sentence Completion, and people's completions."""

import pytest

from cloze import ClozeError
from cloze.data import completions, datasets

AS_CSV = {
    "testing_data.csv": 'id,question,a),b)\n1,"Well , he _____ home .",ran,sang\n2,_____ it is .,Blue,So\n',
    "test_answer.csv": "id,answer\n2,b\n1,a\n",
}
AS_MADE = {
    "Holmes.machine_format.questions.txt": "1a) Well , he [ran] home .\r\n1b) Well , he [sang] home .\r\n"
    "2a) [Blue] it is .\r\n2b) [So] it is .\r\n",
    "Holmes.machine_format.answers.txt": "1a) Well , he [ran] home .\n2b) [So] it is .\n",
}


def read(folder, texts):
    for name, text in texts.items():
        (folder / name).write_text(text)
    return datasets.read_splits(folder)


@pytest.mark.parametrize("texts", [AS_CSV, AS_MADE])
def test_both_of_msrs_formats(tmp_path, texts):
    splits = read(tmp_path, texts)
    assert [passage.filled().replace(" ", "") for passage in splits["test"]] == ["Well,heranhome.", "Soitis."]
    assert [passage.blanks[0].options for passage in splits["test"]] == [("ran", "sang"), ("Blue", "So")]
    assert splits["valid"] == splits["test"][:1] and splits["test"][1].level == "last_half"


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"testing_data.csv": AS_CSV["testing_data.csv"]}, "needs both"),
        (AS_CSV | {"test_answer.csv": "1,a\n2,e"}, "no answer to question 2"),
        (AS_MADE | {"Holmes.machine_format.questions.txt": "1a) No brackets"}, "line 1: expected"),
        (AS_MADE | {"Holmes.machine_format.questions.txt": "1a) [x]\n1c) [y]"}, "lacks an option"),
    ],
)
def test_damage_to_msr_is_named(tmp_path, texts, message):
    with pytest.raises(ClozeError, match=message):
        read(tmp_path, texts)


def test_the_real_msr(shared):
    splits = datasets.read_splits(shared / "data" / "msr")
    assert (len(splits["valid"]), len(splits["test"])) == (520, 1040)
    assert {len(passage.blanks[0].options) for passage in splits["test"]} == {5}


def test_completions_become_questions():
    header = [f"{kind}_{n}" for kind in ("Answer", "Percent_of_Responses") for n in range(1, 6)]
    rows = [
        "A ___.\t5\thive\tNo Response\tbee\tnest\twasp\t.4\t.3\t.15\t.1\t.05",
        "B ___.\t2\tx\ty\t\t\t\t.6\t.4\t\t\t",
    ]
    (passage,) = completions.parse("\n".join([completions.HEADER + "\t".join(header), *rows]).encode(), "")
    (blank,) = passage.blanks
    assert dict(zip(blank.options, blank.shares, strict=True)) == {"hive": 0.4, "bee": 0.15, "nest": 0.1, "wasp": 0.05}
    assert passage.filled() == "A hive."
