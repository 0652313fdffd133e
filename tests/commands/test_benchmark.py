import json
from pathlib import Path

from cloze import processor
from cloze.benchmarks import measure

ON_THE_SAMPLE = ["benchmark", "--base=experiments/demo.flags", "--corpora=sample/text.txt", "--seconds=0"]


def test_works_take_turns_and_each_gets_its_median_rate(monkeypatch):
    now, calls = [0.0], []
    durations = {"ours": iter([9, 9, 1, 2, 8]), "theirs": iter([9, 9, 5, 5, 5])}
    monkeypatch.setattr(measure.time, "perf_counter", lambda: now[0])

    def work(name):
        calls.append(name)
        now[0] += next(durations[name])
        return 10

    rates = measure.rates({name: lambda name=name: work(name) for name in durations}, seconds=0)
    assert rates == {"ours": 5, "theirs": 2}
    assert calls[4:] == ["ours", "theirs"] * 3


def test_the_networks_are_timed_beside_stock_keras(call):
    small = ["--flagfile=experiments/demo.flags", "--perspectives=selective_copying", "--precision=float32"]
    Path("small.flags").write_text("\n".join(small))
    figures = json.loads(call(*ON_THE_SAMPLE, "--base=small.flags", "--parts=networks", "--format=json").out)
    compared = {figure["name"] for figure in figures if figure["yardstick"]}
    assert {"Training the paper's model in float32", "Answering the test split in float32"} <= compared
    assert all(figure["value"] > 0 and figure["processor"] == processor.name() for figure in figures)


def test_formats_and_models_are_timed_at_each_size(call):
    call("train", "--dataset=sample/questions", "--row=Random: model=random")
    model = f"runs/{call.rows()['Random']['model']}"
    table = call(*ON_THE_SAMPLE, "--parts=reading,models", f"--models={model}").out
    for text in (processor.name(), "Word paper: one exam", "in Python: one exam", "by command: one question"):
        assert text in table


def test_an_unknown_part_is_named(call):
    assert "Did you mean 'networks'?" in call("benchmark", "--parts=network", fails=True).err
