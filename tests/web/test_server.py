"""Who the server answers, and what it says when a request is wrong."""

import io
import json
import socket
import urllib.parse

import psutil
import pytest
import requests

from cloze.web import app, checking, views

EXAM = "She __1__ home, and saw __2__ dog.\n1. A. went B. blue\n2. A. an B. a\n"


@pytest.fixture
def client(model):
    return app.create_app(model).test_client()


def post(client, path, work, file=None, **options):
    files = {"work": (io.BytesIO(json.dumps(work).encode()), "work")}
    if file:
        files["file"] = (io.BytesIO(file[1]), file[0])
    return client.post(path, data=files, **options)


def test_the_command_prints_its_address_and_listens_on_loopback_alone(cloze):
    with cloze.start("serve", "--port=0", "--nobrowser", "--model=/no/such/model") as process:
        try:
            address = process.stdout.readline().strip()
            port = urllib.parse.urlsplit(address).port
            connections = psutil.Process(process.pid).net_connections()
            assert [tuple(each.laddr) for each in connections if each.status == "LISTEN"] == [("127.0.0.1", port)]
            files = {"work": json.dumps({"text": EXAM + "Answers: 1-2 AB"}), "file": ("7b.csv", "Name,1,2\nZed,A,B")}
            assert "Zed" in requests.post(f"{address}marks", files=files, timeout=60).json()["html"]
        finally:
            process.terminate()
        assert "Zed" not in "".join(process.communicate())


def test_a_port_in_use_is_named(cloze):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = cloze("serve", f"--port={taken.getsockname()[1]}", "--nobrowser", fails=True)
    assert "--port=0" in run.err


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:81"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_and_host_names_are_refused(client, headers):
    assert post(client, "/exam", {"text": EXAM}, headers={"Origin": "http://localhost"}).status_code == 200
    assert post(client, "/exam", {"text": EXAM}, headers=headers).status_code in (400, 403)
    for path in ("/", "/model", "/static/page.js"):
        assert client.get(path, headers=headers).status_code in (400, 403)


@pytest.mark.parametrize(
    ("path", "work"),
    [
        ("/exam", []),
        ("/exam", {"text": 3}),
        ("/exam", {"text": "No blanks here."}),
        ("/exam/key", {"text": EXAM, "blank": 0, "option": 9}),
        ("/download/exam/pdf", {"text": EXAM}),
        ("/download/check", {"text": EXAM}),
        ("/draft/show", {"draft": {"text": "x"}}),
        ("/draft/edit/burn", {}),
    ],
)
def test_a_wrong_request_gets_a_sentence(client, path, work):
    response = post(client, path, work)
    assert response.status_code == 422 and " " in response.json["error"]


def test_a_file_over_the_limit_is_refused_unread(client):
    client.application.config["MAX_CONTENT_LENGTH"] = 1000
    response = post(client, "/exam/open", {}, ("big.txt", b"x" * 2000))
    assert response.status_code == 413 and "limit" in response.json["error"]


def test_a_fault_of_our_own_logs_none_of_the_users_text(client, monkeypatch, capsys, caplog):
    def fail(content, name):
        raise ValueError(content)

    monkeypatch.setattr(checking, "exam_from_bytes", fail)
    assert post(client, "/exam/open", {}, ("Private.txt", b"Private")).status_code == 500
    log = capsys.readouterr().err + caplog.text
    assert "ValueError" in log and "Private" not in log


def test_what_was_left_out_stays_listed_through_changes_to_the_key(client):
    paper = EXAM + "\n3. What is the story about?\nA. A dog  B. A cat  C. A walk\n"
    text = post(client, "/exam/open", {}, ("paper.txt", paper.encode())).json["text"]
    for blank in (0, 1):
        text = post(client, "/exam/key", {"text": text, "blank": blank, "option": 1}).json["text"]
    reply = post(client, "/exam", {"text": text}).json
    assert reply["keyed"] == 2 and reply["html"].count("Question 3") == 1


def test_a_long_exam_is_shown_a_part_at_a_time(client, monkeypatch):
    monkeypatch.setattr(views, "BLANKS_AT_ONCE", 2)
    text = "".join(f"{number}. She ____ home on day {number}.\nA. went  B. blue\n" for number in range(1, 6))
    reply = post(client, "/exam", {"text": text, "part": 9}).json
    assert (reply["shown"], reply["blanks"]) == (1, 5)
    assert "Part 3 of 3" in reply["html"] and 'data-blank="4"' in reply["html"]
