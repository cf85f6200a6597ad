"""Fairness against a simulated broker with strict priorities, and one worker."""

from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from indexer.engine.store.jobs import Step
from indexer.engine.tasks import Task
from workers.watcher.dispatcher import Batch, TaskInFlight
from workers.watcher.fairness import LONGEST_HOLD, MOST_OVERTAKES, Fairness

WINDOW = 32
_ids = count()


def sent(is_live):
    return TaskInFlight(Batch(list), Task(Step.WRITE), (), is_live, task_id=str(next(_ids)))


def simulate(arrivals, background, rounds):
    """Whether each task that the worker took was live. It takes one in each round."""
    fairness, live, taken = Fairness(), [], []
    waiting = [sent(is_live=False) for _ in range(background)]
    for round in range(rounds):
        if not fairness.holds_fresh_writes:
            live += [sent(is_live=True) for _ in range(min(arrivals, WINDOW - len(live)))]
        fairness.observe(live + waiting, now=round / 10)
        if queue := live or waiting:
            taken.append(queue.pop(0).is_live)
    return taken


@given(arrivals=st.integers(1, 50), background=st.integers(1, 10))
def test_no_flood_of_fresh_writes_starves_the_background(arrivals, background):
    taken = simulate(arrivals, background, rounds=background * (MOST_OVERTAKES + WINDOW + 3))
    assert taken.count(False) == background
    assert taken.count(True) >= MOST_OVERTAKES * background


def test_fresh_writes_are_never_held_with_nothing_in_the_background():
    assert simulate(arrivals=1, background=0, rounds=100) == [True] * 100


def test_a_stalled_task_holds_fresh_writes_only_for_a_while():
    fairness, stuck = Fairness(), [sent(is_live=True), sent(is_live=False)]
    fairness.observe(stuck + [sent(is_live=True) for _ in range(MOST_OVERTAKES)], now=100)
    fairness.observe(stuck, now=101)
    assert fairness.holds_fresh_writes
    fairness.observe(stuck, now=101 + LONGEST_HOLD)
    assert not fairness.holds_fresh_writes
