import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from plate_sets import write_characters, write_set

from alpr_tf.families.registry import open_preset

HOSTS = ("127.0.0.1", "127.0.0.2")


def run_workers(*arguments):
    """Two processes on loopback. Returns their exit statuses and what they wrote to stderr."""
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in HOSTS]
        ports = [s.getsockname()[1] for s in sockets]
    cluster = {"worker": [f"{host}:{port}" for host, port in zip(HOSTS, ports, strict=True)]}
    plain = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    workers, logs = [], []
    try:
        for index, own in enumerate(arguments):
            config = {"cluster": cluster, "task": {"type": "worker", "index": index}}
            logs.append(own[2].with_suffix(".log"))
            command = [sys.executable, Path(__file__).with_name("worker.py"), *map(str, own)]
            with logs[-1].open("w") as log:
                environment = plain | {"TF_CONFIG": json.dumps(config)}
                workers.append(subprocess.Popen(command, env=environment, stderr=log))
        return [worker.wait(900) for worker in workers], [log.read_text() for log in logs]
    finally:
        for worker in workers:
            worker.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps a worker to its address")
def test_two_workers_share_the_data_and_resume_after_one_is_killed(tmp_path):
    data = write_set(tmp_path / "set", whole=False)
    chief, other = ((data, tmp_path / name, tmp_path / f"{name}.json") for name in ("out", "other"))
    statuses, logs = run_workers((*chief, 99), (*other, 3))
    assert statuses[0] != 0 and statuses[1] == -9, logs
    assert "lost another worker" in logs[0] and not (tmp_path / "out/config.json").exists()

    characters = write_characters(tmp_path / "characters", "A7")
    statuses, logs = run_workers((*chief, 6, characters), (*other, 6, characters))
    assert statuses == [0, 0], logs
    first, second = (json.loads(own[2].read_text()) for own in (chief, other))
    assert first["steps"] == second["steps"] and first["steps"][0] in (3, 4)
    assert (first["answers_at"], second["answers_at"]) == (["127.0.0.1"], ["127.0.0.2"])
    assert first["weights"] == second["weights"]
    held = open_preset(tmp_path / "out").recipe["photos"]
    assert min(len(first["photos"]), len(second["photos"])) > held + 4
    assert len({*first["photos"]} & {*second["photos"]}) <= held  # Both may see validation photos.
    assert not (tmp_path / "other").exists()
    assert first["fit"] == second["fit"] and len(first["history"]["val_accuracy"]) == 2
