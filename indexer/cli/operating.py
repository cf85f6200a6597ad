"""status, rebuild, retag, pause and resume."""

import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from indexer.cli import shared
from indexer.cli.shared import say
from indexer.errors import EngineError, InputError

if TYPE_CHECKING:
    from indexer.engine.admin.status import Status
    from indexer.engine.store.state import State

_REPORT_SECONDS = 5
_WATCHER_PATIENCE = 30


def summary_line(status: "Status") -> str:
    line = f"{status.index}: {status.state}; {status.tagged:,} of {status.documents:,} tagged, "
    line += f"{status.pending:,} pending, {status.failed:,} failed"
    if status.seconds_left:
        line += f"; about {status.seconds_left:,} s left at {status.rate:,.0f} a second"
    return line


def wait(state: "State", index: str, seconds: float, for_request: bool = False) -> bool:
    """Shows progress meanwhile. For a request, it needs a watcher, and skips troubled indices."""
    from indexer.engine.admin.status import read_status
    from indexer.engine.admin.waiting import wait_until_tagged

    reported_at = watched_at = time.monotonic()

    def report() -> None:
        nonlocal reported_at, watched_at
        if (now := time.monotonic()) - reported_at < _REPORT_SECONDS:
            return
        reported_at, status = now, read_status(state, index)
        say("; ".join([summary_line(status), *status.problems]))
        watched_at = now if status.watcher else watched_at
        if for_request and now - watched_at > _WATCHER_PATIENCE:
            raise EngineError(
                "no watcher is running; the request stands, and kpindex run will take it up"
            )

    return wait_until_tagged(state, index, seconds, report, skips_troubled=for_request)


@click.command()
@click.argument("index", required=False)
@shared.json_flag
@click.option(
    "--wait",
    "seconds",
    type=click.FloatRange(0),
    help="Exit 0 once every document is tagged; 1 if any failed, or after SECONDS.",
)
@shared.engine_options
def status(index: str | None, as_json: bool, seconds: float | None, **given: Any) -> int:
    """What is tagged, what is pending, and what failed and why."""
    from indexer.engine.admin.status import read_status

    state, is_late, failed = shared.open_state(given), False, 0
    deadline = time.monotonic() + (seconds or 0)
    names = [index] if index else [enrolment.source for enrolment in state.enrolments()]
    if not names:
        say("Nothing is enrolled: see kpindex setup.")
    for name in names:
        if seconds is not None:
            is_late |= not wait(state, name, deadline - time.monotonic())
        found = read_status(state, name)
        failed += found.failed
        shared.print_json(asdict(found)) if as_json else _print_status(found)
    if seconds is None:
        return 0
    if is_late:
        say(f"Not caught up after {seconds:g} seconds.")
    elif failed:
        say(f"Caught up, but {failed:,} documents could not be tagged.")
    return int(is_late or failed > 0)


def _print_status(found: "Status") -> None:
    lines = [summary_line(found)]
    lines += [f"problem: {problem}" for problem in found.problems]
    lines += [f"notice: {notice}" for notice in found.notices]
    lines += [f"failed: {it.index}/{it.id}: {it.reason}" for it in found.failures]
    if found.cut:
        lines.append(f"{found.cut:,} were too long to be read to the end")
    click.echo(shared.printable("\n".join(lines)))


@click.command()
@shared.index_argument
@click.option("--no-wait", is_flag=True, help="Only ask for it.")
@shared.engine_options
def rebuild(index: str, no_wait: bool, **given: Any) -> None:
    """Rebuild statistics, corpus keywords, facets and the summary now, and wait."""
    state = shared.open_state(given)
    if state.enrolment(index).paused:
        raise InputError(f"{index} is paused: run kpindex resume {index} first")
    state.change(index, lambda now: replace(now, rebuilds_asked=now.rebuilds_asked + 1))
    if not no_wait:
        wait(state, index, float("inf"), for_request=True)
        say(f"Rebuilt {index}.")


@click.command()
@shared.index_argument
@shared.model_option
@click.option("--failed", is_flag=True, help="Only try the failed documents again.")
@shared.engine_options
def retag(index: str, model: tuple[str, ...], failed: bool, **given: Any) -> None:
    """Tag everything again in the background, with this release's models or --model."""
    from indexer.engine.admin import setup
    from indexer.tagging.model import Model

    state = shared.open_state(given)
    if failed:
        state.change(index, lambda now: replace(now, retries_asked=now.retries_asked + 1))
    else:
        setup.retag(state, index, [Model(Path(folder)) for folder in model])
    say(f"Asked. Follow it with kpindex status {index}")


@click.command()
@shared.index_argument
@shared.engine_options
def pause(index: str, **given: Any) -> None:
    """Stop reading and writing this index, once the running tasks end."""
    shared.open_state(given).change(index, lambda now: replace(now, paused=True))
    say(f"Paused {index}.")


@click.command()
@shared.index_argument
@shared.engine_options
def resume(index: str, **given: Any) -> None:
    """Go on after a pause, with all that was written meanwhile."""
    shared.open_state(given).change(index, lambda now: replace(now, paused=False))
    say(f"Resumed {index}.")


COMMANDS = status, rebuild, retag, pause, resume
