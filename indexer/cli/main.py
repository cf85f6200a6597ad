"""The entry point: bad input is one line and exit status 2, other trouble exit status 1."""

import io
import os
import sys

import click

from indexer.cli import curate, enrolling, exploring, learning, operating, running, tagging
from indexer.errors import EngineError, KpindexError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="keyphrase-indexer")
def kpindex() -> None:
    """Keyphrases, keyword facets and corpus summaries, for files and for Elasticsearch.

    Any option can be given as a variable instead: --api-key as KPINDEX_API_KEY, and so on.
    """


for module in curate, enrolling, exploring, learning, operating, running, tagging:
    for command in module.COMMANDS:
        kpindex.add_command(command)


def main() -> None:
    if sys.argv[1:2] != ["train"]:  # elsewhere, processes use the cores better than threads do
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        sys.exit(kpindex.main(standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        sys.exit(130)
    except KpindexError as error:
        _fail(str(error), 1 if isinstance(error, EngineError) else 2)
    except OSError as error:
        _fail(str(error), 2 if error.filename else 1)
    except Exception as error:
        if not type(error).__module__.startswith("elastic"):
            raise
        from indexer.engine.client.replies import describe

        _fail(describe(error), 2 if getattr(error, "status_code", 0) in (400, 401, 403, 404) else 1)


def _fail(message: str, status: int) -> None:
    click.echo(f"kpindex: {' '.join(message.split())}", err=True)
    sys.exit(status)
