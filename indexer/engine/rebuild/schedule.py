"""When the next rebuild is due: after an interval, or by cron in UTC."""

import re
from datetime import UTC, datetime

from cronsim import CronSim, CronSimError

from indexer.errors import InputError

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def next_rebuild(schedule: str, last: float) -> float:
    if schedule == "off":
        return float("inf")
    if interval := re.fullmatch(r"([1-9]\d*) ?([smhd]?)", schedule):
        return last + int(interval[1]) * _SECONDS[interval[2] or "s"]
    try:
        return next(CronSim(schedule, datetime.fromtimestamp(last, UTC))).timestamp()
    except (CronSimError, StopIteration) as error:
        raise InputError(
            f"schedule {schedule!r} is not an interval (30m, 1d), a cron line ('0 3 * * *') or off"
        ) from error
