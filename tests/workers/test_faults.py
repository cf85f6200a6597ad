import base64
import json
import os
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

import psutil
import pytest
import redis

from benchmarks import synthetic
from indexer.demo.servers import free_port, private_redis


def test_documents_that_crash_or_stall_are_isolated_and_can_be_retried(
    installation, monkeypatch, tmp_path
):
    (switch := tmp_path / "on").touch()
    monkeypatch.setenv("POISON_IS_ON", str(switch))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    monkeypatch.setenv("KPINDEX_TASK_SECONDS", "4")
    with installation(["--include=poison"]) as system:
        ids = ["crash", "a", "b", "stall"]
        index = system.enrol(system.create({id: synthetic.english(n) for n, id in enumerate(ids)}))
        status = system.status(index)
        reasons = {failure.id: failure.reason for failure in status.failures}
        assert status.tagged == 2
        assert "WorkerLost" in reasons["crash"]
        assert "TimeLimit" in reasons["stall"]
        switch.unlink()
        system.run("retag", index, "--failed")
        system.wait(index)
        assert (system.status(index).tagged, system.status(index).failed) == (4, 0)


@pytest.mark.parametrize("fault", ["raises", "dies"])
def test_a_broken_worker_condemns_no_document(installation, monkeypatch, tmp_path, fault):
    (switch := tmp_path / "on").write_text(fault)
    monkeypatch.setenv("POISON_IS_ON", str(switch))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    with installation(["--include=poison"]) as system:
        index = system.create(2)
        system.run("setup", index, "--method", "fast")
        system.eventually(lambda: "a worker" in system.problems(index))
        system.run("status", index, "--wait", 3, status=1)
        assert ("the model will not load" in system.problems(index)) == (fault == "raises")
        assert (system.status(index).failed, system.status(index).state) == (0, "waiting")
        switch.unlink()
        system.run("status", index, "--wait", 100)
        assert system.status(index).tagged == 2


def test_a_worker_whose_tasks_end_while_the_broker_is_down_works_again(
    installation, monkeypatch, tmp_path
):
    (switch := tmp_path / "on").write_text("waits")
    monkeypatch.setenv("POISON_IS_ON", str(switch))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    flags = ["--include=poison", "--concurrency=1"]
    with private_redis() as broker, installation(flags, broker=broker.url) as system:
        index = system.create(2)
        system.run("setup", index, "--method", "fast")
        system.eventually(lambda: list(tmp_path.glob("waiting-*")))
        broker.child.kill()
        switch.unlink()
        system.eventually(lambda: "Pool callback" in system.log.read_text())
        broker.child.start()
        system.run("status", index, "--wait", 100)
        assert system.status(index).tagged == 2


def test_queues_stay_bounded_and_hold_no_text(installation, monkeypatch):
    monkeypatch.setenv("KPINDEX_WINDOW", "3")
    with installation(workers=False) as system:
        index = system.create(1000)
        system.run("setup", index)
        broker = redis.Redis.from_url(system.connection.broker)

        def queued():
            queues = broker.keys(f"{system.connection.prefix}.*")
            return [json.loads(m) for queue in queues for m in broker.lrange(queue, 0, -1)]

        system.eventually(lambda: len(queued()) == 1)  # the backfill begins by learning boilerplate
        system.write(index, {f"new{n}": synthetic.english(n) for n in range(600)})
        system.eventually(lambda: len(queued()) >= 4)
        messages = queued()
        assert len(messages) == 4
        assert {message["content-type"] for message in messages} == {"application/json"}
        assert not any(b"field trials" in base64.b64decode(m["body"]) for m in messages)


def test_run_serves_metrics_hides_secrets_and_stops_cleanly(installation):
    with installation(watcher=False, workers=False) as system:
        index, port = system.create(10), free_port()
        system.run("setup", index, "--method", "fast")
        command = [
            sys.executable,
            "-m",
            "indexer.cli",
            "run",
            "--concurrency=1",
            f"--metrics={port}",
        ]
        env = system.connection.environment()
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as running:
            try:
                system.wait(index)
                metrics = urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics").read().decode()
                children = psutil.Process(running.pid).children(recursive=True)
                arguments = str([child.cmdline() for child in children])
            finally:
                os.kill(running.pid, signal.SIGTERM)
            log = running.stderr.read()
        assert f'kpindex_written_total{{index="{index}"}} 10.0' in metrics
        for name, value in {
            "tagged_documents": 10,
            "pending_documents": 0,
            "lag_writes": 0,
        }.items():
            assert f'kpindex_{name}{{index="{index}"}} {value}.0' in metrics
        password = system.connection.broker.split(":")[2].partition("@")[0]
        assert password not in log + arguments
        assert "job done" in [json.loads(line)["message"] for line in log.splitlines()[1:]]
        assert not psutil.wait_procs(children, timeout=10)[1]
        assert not system.status(index).watcher
