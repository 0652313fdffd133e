import io
import itertools
import json
import tarfile

import pytest
import tensorflow_datasets

from cloze.data import catalog, tfds
from cloze.data.catalog import Catalog
from cloze.data.download import Source
from cloze.errors import ClozeError


@pytest.fixture
def data(tmp_path, monkeypatch, server):
    """An empty data folder, whose every download comes from the local server."""
    monkeypatch.delenv("TFDS_DATA_DIR", raising=False)
    monkeypatch.setattr(catalog, "SOURCES", {"cloth": Source(f"{server.url}/CLOTH.zip", "9 MB", "research only")})
    monkeypatch.setattr(tfds, "RACE", Source(f"{server.url}/RACE.tar.gz", "25 MB", "research only"))
    monkeypatch.setattr(tfds, "BUCKET", server.url)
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
    assert not list(data.data_dir.iterdir())


def test_a_read_only_data_folder_is_left_alone(data, server):
    server.files["/CLOTH.zip"] = b"content"
    data.data_dir.mkdir(mode=0o555)
    assert data.require("cloth").is_relative_to(data.cache_dir)


def test_race_from_prepared_data(data):
    for level in ("high", "middle"):
        splits = {split: [{"article": f"{level} {split}"}] * 2 for split in ("train", "dev", "test")}
        prepare(data.data_dir / "tensorflow_datasets", "race", level, "2.0.0", splits, 1)
    assert sorted(data.corpus("race")[1]()) == [
        f"{a} {b}" for a in ("high", "middle") for b in ("dev", "test", "train")
    ]


def test_race_is_downloaded_and_prepared(data, server, monkeypatch):
    # This archive is not the publishers', whose checksum the library knows.
    monkeypatch.setattr(
        tensorflow_datasets.core.download.DownloadManager, "_register_or_validate_checksums", lambda *_, **__: None
    )
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for split, level in itertools.product(("train", "dev", "test"), ("high", "middle")):
            record = {"id": split + level, "article": split + level, "questions": ["q"], "answers": ["A"]}
            body = json.dumps(record | {"options": [["a", "b"]]}).encode()
            member = tarfile.TarInfo(f"RACE/{split}/{level}/1.txt")
            member.size = len(body)
            tar.addfile(member, io.BytesIO(body))
    server.files["/RACE.tar.gz"] = packed.getvalue()
    assert len(list(data.corpus("race")[1]())) == 6
    assert server.asked == ["/RACE.tar.gz"]


def test_wikipedia_fetches_only_the_shards_that_are_read(data, server, tmp_path):
    articles = [{"title": str(number), "text": f"article {number}"} for number in range(12)]
    folder = prepare(tmp_path / "bucket", "wikipedia", "20230601.en", "1.0.0", {"train": articles}, 4)
    server.files = {f"/{tfds.WIKIPEDIA}/{file.name}": file.read_bytes() for file in folder.iterdir()}
    assert list(itertools.islice(data.corpus("wikipedia")[1](), 5)) == [f"article {number}" for number in range(5)]
    assert [path[-14:] for path in server.asked if "tfrecord" in path] == ["00000-of-00004", "00001-of-00004"]


def test_missing_wikipedia_says_where_text_goes(data):
    with pytest.raises(ClozeError, match=f"in {data.data_dir}/wikipedia"):
        list(data.corpus("wikipedia")[1]())
