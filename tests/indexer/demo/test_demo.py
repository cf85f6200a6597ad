import signal
import subprocess
import sys

import psutil
import pytest

from benchmarks import synthetic

pytestmark = pytest.mark.servers
DEMO = [sys.executable, "-m", "indexer.cli", "demo"]


def run_demo(arguments, until, then):
    with subprocess.Popen(
        [*DEMO, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # As on a terminal: a shell's background job ignores SIGINT, and passes that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as demo:
        assert any(until in line for line in demo.stderr)
        children = psutil.Process(demo.pid).children(recursive=True)
        then(demo)
        output, errors = demo.communicate(timeout=400)
    assert "KeyboardInterrupt" not in errors
    assert len(children) >= 4
    assert not psutil.wait_procs(children, timeout=5)[1]
    return demo.returncode, output


def test_the_demo_tags_real_text_and_leaves_no_process():
    status, output = run_demo([], "workers are tagging", lambda demo: None)
    assert status == 0
    for part in "Tagged documents", "Corpus keywords", "Facets:", "全固体電池,":
        assert part in output


def test_ctrl_c_leaves_no_process(jsonl):
    files = [jsonl(synthetic.english(n) for n in range(20))]
    status, _ = run_demo(files, "workers are tagging", lambda demo: demo.send_signal(signal.SIGINT))
    # A shell shows 130 for both. Python ends by the signal if it came while eval was running.
    assert status in (130, -signal.SIGINT)
