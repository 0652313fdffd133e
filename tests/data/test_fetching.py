import dataclasses
import hashlib
import io
import itertools
import json
import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest
import tensorflow_datasets
from tensorflow_datasets.datasets.pg19 import pg19_dataset_builder as pg19

from cloze.data import sources
from cloze.data.catalog import Catalog
from cloze.errors import ClozeError


@pytest.fixture
def data(tmp_path, monkeypatch, server):
    """An empty data folder, whose every download comes from the local server."""
    monkeypatch.delenv("TFDS_DATA_DIR", raising=False)
    monkeypatch.setattr(sources, "FILES", {"cloth": sources.Source(f"{server.url}/CLOTH.zip", 9e6, "research only")})
    monkeypatch.setattr(sources, "TFDS_BUCKET", server.url)
    for name, corpus in sources.TFDS_CORPORA.items():
        if corpus.archive:
            archive = dataclasses.replace(corpus.archive, url=f"{server.url}/{corpus.archive.file_name}")
            monkeypatch.setitem(sources.TFDS_CORPORA, name, dataclasses.replace(corpus, archive=archive))
    monkeypatch.setattr(pg19, "_DATA_DIR", tmp_path / "bucket")
    monkeypatch.setattr(tensorflow_datasets.core.utils.gcs_utils, "_is_gcs_disabled", True)
    return Catalog(tmp_path / "data", tmp_path / "cache")


def prepare(root, name, config, version, splits, shards):
    """Prepares a dataset with tensorflow-datasets itself."""
    features = {feature: tensorflow_datasets.features.Text() for feature in splits["train"][0]}
    tensorflow_datasets.dataset_builders.store_as_tfds_dataset(
        name=name,
        config=config,
        version=version,
        features=tensorflow_datasets.features.FeaturesDict(features),
        split_datasets={split: list(enumerate(examples)) for split, examples in splits.items()},
        data_dir=root,
        download_config=tensorflow_datasets.download.DownloadConfig(num_shards=shards),
        disable_shuffling=True,
    )
    return root / name / config / version


def test_download_states_size_and_terms_and_happens_once(data, server, capsys):
    server.files["/CLOTH.zip"] = b"content"
    assert data.require("cloth").read_bytes() == b"content"
    assert "9 MB; research only" in capsys.readouterr().err
    assert data.require("cloth") == data.data_dir / "CLOTH.zip"
    assert len(server.asked) == 1


def test_broken_download_leaves_nothing_and_says_where_the_file_goes(data, server):
    server.files["/CLOTH.zip"] = b"content" * 1000
    server.broken.add("/CLOTH.zip")
    with pytest.raises(ClozeError, match=f"Put that file at {data.data_dir}/CLOTH.zip"):
        data.require("cloth")
    assert not list(data.data_dir.glob("[!.]*"))


def test_a_read_only_data_folder_is_left_alone(data, server):
    server.files["/CLOTH.zip"] = b"content"
    data.data_dir.mkdir(mode=0o555)
    assert data.require("cloth").is_relative_to(data.cache_dir)


def test_race_from_prepared_data(data):
    for level in ("high", "middle"):
        splits = {split: [{"article": f"{level} {split}"}] * 2 for split in ("train", "dev", "test")}
        prepare(data.data_dir / "tensorflow_datasets", "race", level, "2.0.0", splits, 1)
    assert sorted(data.documents("race")) == [f"{a} {b}" for a in ("high", "middle") for b in ("dev", "test", "train")]


def race_record(text):
    return json.dumps({"id": text, "article": text, "questions": ["q"], "answers": ["A"], "options": [["a", "b"]]})


RACE_FOLDERS = [f"{split}/{level}" for split in ("train", "dev", "test") for level in ("high", "middle")]
ARCHIVES = {
    "race": ({f"RACE/{folder}/1.txt": race_record(folder) for folder in RACE_FOLDERS}, RACE_FOLDERS),
    "imdb_reviews": (
        {f"aclImdb/{folder}/1.txt": f"a<br />{folder}" for folder in ("train/pos", "test/neg", "train/unsup")},
        ["a\ntrain/pos", "a\ntest/neg", "a\ntrain/unsup"],
    ),
    "reddit": ({"corpus-webis-tldr-17.json": '{"content": "A post", "summary": "Short"}'}, ["A post"]),
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_a_corpus_is_downloaded_and_prepared_by_its_builder(data, server, monkeypatch, tmp_path, name):
    members, texts = ARCHIVES[name]
    corpus = sources.TFDS_CORPORA[name]
    for member, text in members.items():
        (tmp_path / "in" / member).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / member).write_text(text)
    packed = io.BytesIO()
    if corpus.archive.file_name.endswith(".zip"):
        packed.write((tmp_path / shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "in")).read_bytes())
    else:
        with tarfile.open(fileobj=packed, mode="w:gz") as tar:
            for member in members:
                tar.add(tmp_path / "in" / member, member)
    server.files[f"/{corpus.archive.file_name}"] = packed.getvalue()

    with pytest.raises(ClozeError, match="known checksum"):
        list(data.documents(name))
    assert not data.is_present(name)

    archive = dataclasses.replace(corpus.archive, sha256=hashlib.sha256(packed.getvalue()).hexdigest())
    monkeypatch.setitem(sources.TFDS_CORPORA, name, dataclasses.replace(corpus, archive=archive))
    manager = tensorflow_datasets.core.download.DownloadManager
    monkeypatch.setattr(manager, "_register_or_validate_checksums", lambda *_, **__: None)
    assert sorted(data.documents(name)) == sorted(texts)
    assert data.is_present(name)


@pytest.mark.parametrize("name", ARCHIVES)
def test_addresses_and_checksums_are_those_of_tensorflow_datasets(name):
    archive = sources.TFDS_CORPORA[name].archive
    known = tensorflow_datasets.builder_cls(name).url_infos[archive.url]
    assert (known.checksum, known.size, known.filename) == (archive.sha256, archive.size, archive.file_name)


def test_pg19_is_prepared_by_its_builder(data, tmp_path):
    with pytest.raises(ClozeError, match=r"could not prepare pg19.*Put its text files"):
        list(data.documents("pg19"))
    for number, split in enumerate(("train", "validation", "test")):
        (tmp_path / "bucket" / split).mkdir(parents=True)
        (tmp_path / "bucket" / split / f"{number}.txt").write_text(split)
    (tmp_path / "bucket" / "metadata.csv").write_text("".join(f"{number},Title,1900,link\n" for number in range(3)))
    assert sorted(data.documents("pg19")) == ["test", "train", "validation"]


def test_many_who_want_one_file_fetch_it_once(data, server):
    server.files["/CLOTH.zip"] = b"content" * 500_000
    with ThreadPoolExecutor(4) as threads:
        sizes = list(threads.map(lambda _: data.require("cloth").stat().st_size, range(4)))
    assert sizes == [3_500_000] * 4
    assert server.asked == ["/CLOTH.zip"]


@pytest.mark.parametrize("in_manual_dir", [True, False])
def test_cloth_through_tensorflow_datasets(data, server, tmp_path, in_manual_dir):
    import cloze.tfds  # noqa: F401

    record = {"article": "I _ tea _.", "options": [list("abcd"), list("efgh")], "answers": "BD", "source": "high1"}
    for name in ("train/1", "valid/1", "test/2", "test/1"):
        (tmp_path / "CLOTH" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "CLOTH" / f"{name}.json").write_text(json.dumps(record))
    folder = tmp_path / "tfds" / "downloads" / "manual" if in_manual_dir else tmp_path
    shutil.make_archive(folder / "CLOTH", "zip", tmp_path, "CLOTH")
    server.files["/CLOTH.zip"] = (folder / "CLOTH.zip").read_bytes()

    first, second = tensorflow_datasets.load("cloth", split="test", data_dir=tmp_path / "tfds").as_numpy_iterator()
    assert len(server.asked) == (not in_manual_dir)
    assert (first["id"], second["id"]) == (b"CLOTH/test/1.json", b"CLOTH/test/2.json")
    assert (first["article"], first["level"]) == (b"I _ tea _.", b"high")
    assert first["options"][range(2), first["answers"]].tolist() == [b"b", b"h"]


def test_wikipedia_fetches_only_the_shards_that_are_read(data, server, tmp_path):
    articles = [{"title": str(number), "text": f"article {number}"} for number in range(12)]
    folder = prepare(tmp_path / "bucket", "wikipedia", "20230601.en", "1.0.0", {"train": articles}, 4)
    server.files = {f"/wikipedia/20230601.en/1.0.0/{file.name}": file.read_bytes() for file in folder.iterdir()}
    assert list(itertools.islice(data.documents("wikipedia"), 5)) == [f"article {number}" for number in range(5)]
    assert [path[-14:] for path in server.asked if "tfrecord" in path] == ["00000-of-00004", "00001-of-00004"]


def test_missing_wikipedia_says_where_text_goes(data):
    with pytest.raises(ClozeError, match=f"in {data.data_dir}/wikipedia"):
        list(data.documents("wikipedia"))
