import json
import lzma
import shutil
import zipfile

import numpy as np
import pytest

from cloze.data.datasets import read_questions, read_splits
from cloze.data.documents import read_documents
from cloze.data.glove import read_vectors
from cloze.errors import ClozeError
from cloze.exams.read import parse
from cloze.passage import LEVELS

RECORD = {"article": "I  _  tea and _.", "options": [["like", "are"], ["cake", "go", "put up with"]], "answers": "AA"}


@pytest.mark.parametrize("packing", [None, "zip", "gztar", "xztar"])
def test_archives_read_like_folders_in_sorted_order(tmp_path, packing):
    for name in ("middle/middle2", "high/high9", "high/high10"):
        path = tmp_path / "in" / "CLOTH" / "test" / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(RECORD | {"source": path.stem}, indent=2), encoding="utf-8-sig")
        path.with_name(f"._{path.name}").write_bytes(b"\0")
    source = (
        tmp_path / shutil.make_archive(tmp_path / "packed", packing, tmp_path / "in") if packing else tmp_path / "in"
    )
    passages = read_questions(source, "test")
    assert [passage.name.rsplit("/")[-1] for passage in passages] == ["high10.json", "high9.json", "middle2.json"]
    assert [passage.level for passage in passages] == ["high", "high", "middle"]
    assert passages[0].filled() == "I  like  tea and cake."


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"article": "one _ only"}, "1 blanks, but 2 sets"),
        ({"answers": ["A", "D"]}, "blank 2 is not one of its 3"),
        ({"answers": ["A", 1]}, "could count from 0 or from 1"),
        ({"options": [["one"], ["a", "b"]]}, "blank 1 needs 2"),
        ({"options": None}, "expected an object"),
    ],
)
def test_bad_records_are_named(change, message):
    with pytest.raises(ClozeError, match=f"exam.json: .*{message}"):
        parse(json.dumps(RECORD | change), "exam.json")


def write_zip(path, *members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, word in members:
            archive.writestr(name, json.dumps({"article": f"{word} _", "options": [["a", "b"]], "answers": "A"}))


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_members_of_the_same_name_are_all_read(tmp_path):
    write_zip(tmp_path / "a.zip", ("test.json", "one"), ("test.json", "two"))
    write_zip(tmp_path / "b.zip", ("test.json", "three"))
    write_zip(tmp_path / "train.zip", ("1.json", "four"))
    splits = read_splits(tmp_path)
    assert [passage.filled() for passage in splits["test"]] == ["one a", "two a", "three a"]
    assert [passage.name for passage in splits["test"][1:]] == ["a.zip/test.json", "b.zip/test.json"]
    assert [passage.filled() for passage in splits["train"]] == ["four a"]
    assert splits["valid"] == []


def test_an_archive_beside_its_unpacked_copy_counts_once(tmp_path):
    write_zip(tmp_path / "a.zip", ("test/1.json", "one"))
    shutil.unpack_archive(tmp_path / "a.zip", tmp_path)
    assert len(read_splits(tmp_path)["test"]) == 1


def test_one_exam_file_is_a_dataset_with_only_a_test_split(tmp_path):
    (tmp_path / "exam.json").write_text(json.dumps(RECORD))
    splits = read_splits(tmp_path / "exam.json")
    assert {name: len(passages) for name, passages in splits.items()} == {"train": 0, "valid": 0, "test": 1}


@pytest.mark.parametrize("record", ['{"text": 1}', '{"title": "a"}', '{"text": "a"}\n[]', '{"text": }'])
def test_a_bad_corpus_record_is_named(tmp_path, record):
    (tmp_path / "text.jsonl").write_text(record)
    with pytest.raises(ClozeError, match=r'text\.jsonl.*needs an "article" or a "text"'):
        list(read_documents(tmp_path))


def test_a_fault_of_ours_is_not_blamed_on_the_file(tmp_path, monkeypatch):
    write_zip(tmp_path / "a.zip", ("test.json", "one"))
    monkeypatch.setattr("cloze.data.files.File", None)
    with pytest.raises(TypeError):
        list(read_documents(tmp_path))


def test_truncated_archive_is_named(tmp_path):
    (tmp_path / "text.xz").write_bytes(lzma.compress(np.random.default_rng(0).bytes(50_000))[:20_000])
    with pytest.raises(ClozeError, match="Cannot read text"):
        list(read_documents(tmp_path))


def test_each_kind_of_corpus_file(tmp_path):
    (tmp_path / "a.xz").write_bytes(lzma.compress(b'<doc id="1">\nOne\n</doc>\n<doc id="2">\nTwo\n</doc>\n'))
    (tmp_path / "b1.txt").write_text(json.dumps({"article": "Race", "questions": ["first"]}))
    (tmp_path / "b2.txt").write_text(json.dumps({"article": "Race", "questions": ["second"]}))
    (tmp_path / "c").write_text('{"id": 1, "text": "Three"}\n{"id": 2, "text": "Four"}\n')
    notices = b"Licence\n*** START OF THIS PROJECT GUTENBERG EBOOK ***\n_Five_ \xe9\nEnd of the Project Gutenberg EBook"
    (tmp_path / "d.txt").write_bytes(notices)
    assert [text.strip() for text in read_documents(tmp_path)] == ["One", "Two", "Race", "Three", "Four", "Five \ufffd"]


def test_vectors_keep_lower_case_words_without_spaces(tmp_path):
    (tmp_path / "glove.txt").write_text(
        "the 1 2\nThe 3 4\n. . . 5 6\nat name@x 7 8\n. 9 10\nthe 0 0\ncat 1 1\ndog 2 2\n"
    )
    vectors = read_vectors(tmp_path / "glove.txt", 3)
    assert vectors.words == ["the", ".", "cat"]
    assert vectors.matrix.tolist() == [[1, 2], [9, 10], [1, 1]]


def test_a_short_vector_is_named(tmp_path):
    (tmp_path / "glove.txt").write_text("the 1 2\ncat 1\n")
    with pytest.raises(ClozeError, match="vector 2"):
        read_vectors(tmp_path / "glove.txt", 10)


def test_an_archive_of_several_widths_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.zip", "w") as archive:
        archive.writestr("glove.1d.txt", "the 1\n")
        archive.writestr("glove.2d.txt", "the 1 2\n")
    with pytest.raises(ClozeError, match=r"glove\.1d\.txt, glove\.2d\.txt"):
        read_vectors(tmp_path / "glove.zip", 1)


def test_real_cloth(shared):
    passages = read_questions(shared / "data" / "CLOTH.zip", "test")
    sizes = [sum(len(passage.blanks) for passage in passages if passage.level == level) for level in LEVELS]
    assert sizes == [3198, 8318, 0]
