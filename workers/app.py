"""The Celery app. The broker holds nothing that matters: the watcher sends lost work again."""

import ssl
import warnings
from typing import Any

from celery import Celery, signals
from celery.utils.log import get_multiprocessing_logger

from indexer.connection import Connection
from indexer.processes import die_with_parent
from workers.logs import log_as_json

connection = Connection.from_environment()
LIVE, BACKGROUND = 0, 6  # priorities
ANALYSE_QUEUE, RANK_QUEUE = f"{connection.prefix}.analyse", f"{connection.prefix}.rank"
TASK_NAME = "kpindex.perform"

_SOCKETS = {"socket_timeout": 10, "socket_connect_timeout": 5, "socket_keepalive": True}
# Celery does not verify a broker's certificate unless told to.
_TLS = {"ssl_cert_reqs": ssl.CERT_REQUIRED} if connection.broker.startswith("rediss:") else None

# Advice to pass --uid, which kpindex does not have, and not JSON like the other lines.
warnings.filterwarnings("ignore", "You're running the worker with superuser")

app = Celery(
    "kpindex", broker=connection.broker, backend=connection.broker, include="workers.tasks"
)
app.conf.update(
    accept_content=["json"],
    task_default_queue=RANK_QUEUE,
    task_acks_late=True,
    result_expires=600,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # Acknowledging through Redis fails while it is down, and the worker then takes no task again.
    broker_transport_options={**_SOCKETS, "ack_emulation": False},
    broker_use_ssl=_TLS,
    redis_backend_use_ssl=_TLS,
    redis_socket_timeout=10,
    redis_socket_connect_timeout=5,
    redis_socket_keepalive=True,
)


@signals.setup_logging.connect
def _set_up_logging(**_: Any) -> None:
    log_as_json()
    get_multiprocessing_logger().propagate = True  # or else the pool prints bare tracebacks


@signals.worker_process_init.connect
def _tie_to_parent(**_: Any) -> None:
    die_with_parent()
