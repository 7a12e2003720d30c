"""The outbox, alone and behind `alpr-tf track --webhook`."""

import base64
import json
import os
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
from clips import empty, encode, passing, reply, serve

from alpr_tf.cli import webhook_options
from alpr_tf.outbox import delivery, webhook
from alpr_tf.outbox.delivery import Outbox
from alpr_tf.outbox.file_queue import FileQueue
from alpr_tf.outbox.messages import Message, NotDelivered, QueueError
from alpr_tf.outbox.webhook import Webhook

PLATES = ["AB123CD", "XY987KM"]


@pytest.fixture(autouse=True)
def quick_and_private(in_tmp, tmp_path, monkeypatch):
    monkeypatch.setattr(delivery, "FIRST_PAUSE", 0.001)
    monkeypatch.setattr(delivery, "LONGEST_PAUSE", 0.01)
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path / "state"))


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    file = tmp_path_factory.mktemp("outbox") / "v.mp4"
    file.write_bytes(encode(passing(PLATES[0]) + empty(25) + passing(PLATES[1])))
    return str(file)


@contextmanager
def receiver(status_of=lambda text, number: 204):
    """Yields its address, and the body and headers of each post."""
    posts = []

    def respond(request, number):
        body = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        posts.append((body, request.headers))
        reply(request, status_of(body["text"], number))

    with serve(respond) as host:
        yield host, posts


def texts(posts):
    return [body["text"] for body, _ in posts]


def deliver(send, ids, queue=None, patience=60):
    """How many are left."""
    outbox = Outbox(queue or FileQueue(Path("q")), send, "receiver")
    for id in ids:
        outbox.put(Message(id, {"text": id}))
    outbox.wait(patience)
    return outbox.close()


@pytest.mark.parametrize("status", [302, 401, 404, 429, 503])
def test_an_outage_loses_nothing_and_keeps_the_order(status, caplog):
    with receiver(lambda _, number: status if number < 20 else 204) as (host, posts):
        assert deliver(Webhook(f"http://me:p%40ss@{host}/secret"), "ABC") == 0
    assert texts(posts) == ["A"] * 21 + ["B", "C"]
    assert all(headers["Idempotency-Key"] == body["text"] for body, headers in posts)
    assert base64.b64decode(posts[0][1]["Authorization"].split()[1]) == b"me:p@ss"
    assert caplog.text.count(f"status {status}") == 1 and "secret" not in caplog.text


def test_a_slow_receiver_is_given_longer(monkeypatch):
    monkeypatch.setattr(webhook, "FIRST_ANSWER_SECONDS", 0.04)
    with receiver(lambda *_: time.sleep(0.1) or 204) as (host, posts):
        assert deliver(Webhook(f"http://{host}/"), "ABC") == 0
    assert list(dict.fromkeys(texts(posts))) == ["A", "B", "C"]


def test_a_refused_message_is_kept_and_holds_up_no_other():
    with receiver(lambda text, _: 422 if text == "B" else 204) as (host, posts):
        assert deliver(Webhook(f"http://{host}/"), "ABC") == 1
    sent = []
    assert texts(posts) == ["A", "B", "C"]
    assert deliver(sent.append, "") == 0 and [message.id for message in sent] == ["B"]


def test_a_receiver_that_hangs_stalls_nothing():
    release = threading.Event()
    assert deliver(lambda _: release.wait(60), map(str, range(50)), patience=0.05) == 50
    release.set()


def test_outboxes_that_share_a_file_send_each_message_once():
    sent = []
    outboxes = [Outbox(FileQueue(Path("q")), sent.append, "receiver") for _ in range(2)]
    for number in range(30):
        outboxes[number % 2].put(Message(str(number), {}))
    outboxes[0].wait(60)
    assert [outbox.close() for outbox in outboxes] == [0, 0]
    assert [int(message.id) for message in sent] == list(range(30))


def test_messages_go_out_when_nothing_can_be_stored(caplog):
    Path("file").touch()
    sent = []
    assert deliver(sent.append, "ABC", FileQueue(Path("file/q"))) == 0
    assert [message.id for message in sent] == ["A", "B", "C"] and "in memory" in caplog.text


def test_a_message_that_cannot_be_removed_is_not_repeated():
    class Full(FileQueue):
        def remove(self, id):
            raise QueueError("the disk is full")

    sent = []
    assert deliver(sent.append, "AB", Full(Path("q"))) == 0
    assert [message.id for message in sent] == ["A", "B"]


def test_a_message_keeps_its_age_across_a_restart():
    def down(_):
        raise NotDelivered("down")

    message, sent = Message("A", {"text": "Ü"}), []
    FileQueue(Path("q")).put(message)
    assert deliver(down, "", patience=0.05) == 1
    assert deliver(sent.append, "") == 0 and sent == [message]


def test_other_files_are_not_taken_for_an_outbox(run, video):
    Path("notes.txt").write_text("some notes\n" * 50)
    with closing(sqlite3.connect("mine.db")) as database:
        database.execute("CREATE TABLE mine (x)")
    with receiver() as (host, _):
        for file in (Path("notes.txt"), Path("mine.db")):
            before = file.read_bytes()
            assert (
                run("track", video, "--webhook", f"http://{host}/", "--outbox", file.name)[0] == 2
            )
            assert file.read_bytes() == before


def test_what_one_run_leaves_the_next_delivers(run, video, monkeypatch):
    status = 503
    with receiver(lambda *_: status) as (host, posts):
        command = ("track", video, "--json", "--webhook", f"http://{host}/")
        with monkeypatch.context() as patch:
            patch.setattr(webhook_options, "PATIENCE_SECONDS", 0.1)
            failed, first, err = run(*command)
        assert failed == 1 and "2 events were not delivered" in err
        status = 204
        succeeded, second, _ = run(*command)
    printed = [json.loads(line) for line in (first + second).splitlines()]
    assert succeeded == 0 and len(printed) == 4
    assert list({body["id"]: body for body, _ in posts}.values()) == printed


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("trouble", ["full disk", "full pipe", "closed pipe"])
def test_standard_output_stops_no_delivery(video, trouble):
    reading, output = os.pipe()
    if trouble == "full pipe":
        os.set_blocking(output, False)
        with suppress(BlockingIOError):
            while True:
                os.write(output, b" " * 4096)
        os.set_blocking(output, True)
    else:
        os.close(reading)
    if trouble == "full disk":
        os.dup2(os.open("/dev/full", os.O_WRONLY), output)
    delivered = threading.Event()

    def status_of(text, _):
        if text == PLATES[-1]:
            delivered.set()
        return 204

    with receiver(status_of) as (host, posts):
        command = [sys.executable, "-m", "alpr_tf", "track", video, "--webhook", f"http://{host}/"]
        with subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE) as process:
            os.close(output)
            is_delivered = delivered.wait(60)
            if trouble == "full pipe":
                with open(reading, "rb") as pipe:
                    assert PLATES[-1].encode() in pipe.read()
            _, err = process.communicate(timeout=60)
    assert is_delivered and texts(posts) == PLATES and b"Traceback" not in err
    assert process.returncode == (0 if trouble == "full pipe" else 1)
