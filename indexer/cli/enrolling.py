"""setup, check, prepare, template, remove and ingest."""

import json
import time
from collections import Counter
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from indexer.cli import shared
from indexer.cli.shared import Given, option, say
from indexer.errors import InputError
from indexer.processes import exit_on_termination

if TYPE_CHECKING:
    from indexer.engine.admin.preflight import Survey
    from indexer.engine.store.enrolment import Enrolment
    from indexer.engine.store.state import State

_IN_PLACE = """How our writes can meet yours:
  - Each document gets {0}, {1} and {2} in its _source; a strict reader must allow them.
  - We write conditionally and never overwrite you, but each write raises _seq_no and _version, so
    your own conditional writes can get a 409. --settle avoids that; --into never writes here.
  - We hold back while your _update_by_query or _delete_by_query runs.
  - The index gets a hidden alias, through which we write, and is refreshed when it has changed."""
# Engine time and term index bytes for each document; from docs/benchmarks.md, rounded up.
_ENGINE_SECONDS = {True: 0.005, False: 0.0025}
_RECORD_BYTES = {True: 25_000, False: 19_000}
_TAG_BYTES = 400


@click.command()
@shared.index_argument
@shared.fields_option
@click.option("--dry-run", is_flag=True, help="Check and estimate, and change nothing.")
@option("--into", metavar="INDEX", help="Keep a tagged copy there, and never write to the source.")
@shared.query_option
@shared.labels_option
@shared.scope_field_option
@option("--date-field", help="Adds trends to summaries.")
@option("--group-field", help="Adds a summary, and a facet, for each category.")
@option("--schedule", help="Rebuilds: an interval, a cron line in UTC, or off [1h].")
@option(
    "--facet-count", type=click.IntRange(1, 3000), help="Corpus keywords for each language [500]."
)
@option("--kept-summaries", type=click.IntRange(2, 1000), help="[30]")
@option(
    "--settle",
    type=click.FloatRange(0, 86400),
    metavar="SECONDS",
    help="Wait for a document to come to rest.",
)
@option(
    "--max-rate",
    type=click.FloatRange(0),
    help="Documents a second, for all workers together; 0 lifts it.",
)
@option("--shards", type=click.IntRange(1), help="Of our term index [1].")
@option(
    "--replicas", type=click.IntRange(0), help="Of our indices [1, where there is a second node]."
)
@option("--keyphrases-field", help="[keyphrases]")
@option("--facets-field", help="[keyword_facets]")
@option("--details-field", help="[kpindex]")
@option(
    "--top",
    type=click.IntRange(1, 100),
    help="Phrases for each document [up to 10, above a floor].",
)
@shared.method_option
@shared.tuning_options
@shared.engine_options
def setup(index: str, dry_run: bool, **given: Any) -> None:
    """Check an index, add our mappings and enrol it. Run it again to change a setting."""
    from indexer.engine.admin import preflight
    from indexer.engine.admin import setup as enrolling
    from indexer.engine.store.enrolment import Enrolment
    from indexer.engine.store.state import ENROLMENT
    from indexer.tagging.model import Model

    exit_on_termination()  # so that a setup that is stopped undoes its work
    state, models = shared.open_state(given), [Model(Path(folder)) for folder in given["model"]]
    stored = state.get(ENROLMENT, index)
    old = stored.value if stored else None
    enrolment = _configured(old or Enrolment(index, ("title", "body")), given)
    if old and not old.is_active:
        raise InputError(
            f"{index} is half {'removed' if old.removing else 'set up'}: if no such command is "
            f"running, finish with kpindex remove {index}"
        )
    if old and ((old.into, old.names) != (enrolment.into, enrolment.names) or given["shards"]):
        raise InputError(
            "to change --into, --shards or our fields' names, first run kpindex remove"
        )
    survey = preflight.check(state, enrolment)
    if dry_run:
        _report(enrolment, survey, is_new=not old)
        say(_estimate(state, enrolment, survey, given) + " Nothing was changed.")
    elif old:
        enrolling.reconfigure(state, index, lambda now: _configured(now, given), survey, models)
        if given["replicas"] is not None:
            enrolling.set_replicas(state, old, given["replicas"])
        _report(enrolment, survey, is_new=False)
        say(f"Updated {index}.")
    else:
        enrolling.enrol(state, enrolment, survey, models, given["shards"] or 1, given["replicas"])
        _report(enrolment, survey, is_new=True)
        say(f"Enrolled {index}. Next: kpindex run")


def _report(enrolment: "Enrolment", survey: "Survey", is_new: bool) -> None:
    say(f"{enrolment.source}: {survey.documents:,} documents; all checks passed.")
    for problem in survey.waiting:
        say(f"For now, {problem.message}.")
    if is_new and not enrolment.into:
        say(_IN_PLACE.format(*enrolment.names))


def _configured(enrolment: "Enrolment", given: Given) -> "Enrolment":
    plain = "fields into query scope_field date_field group_field schedule facet_count"
    plain += " kept_summaries settle max_rate"
    names = [given[f"{part}_field"] or old for part, old in enrolment.names._asdict().items()]
    return replace(
        enrolment,
        **shared.chosen(given, *plain.split()),
        labels_field=enrolment.labels_field if given["labels"] is None else given["labels"] or None,
        names=type(enrolment.names)(*names),
        options=shared.options_of(given, enrolment.options),
    )


def _estimate(state: "State", enrolment: "Enrolment", survey: "Survey", given: Given) -> str:
    from indexer.tagging.tagger import Tagger

    tagger, sample = Tagger(model=given["model"], **asdict(enrolment.options)), survey.sample[:100]
    tagger.tag_many(sample[:2])
    started = time.process_time()
    tagger.tag_many(sample)
    is_full = enrolment.options.wants_generator
    each = (time.process_time() - started) / max(len(sample), 1) + _ENGINE_SECONDS[is_full]
    # The backfill visits each document up to three times, and the limit counts every visit.
    seconds = survey.documents * max(each, 3 / enrolment.max_rate if enrolment.max_rate else 0)
    size = survey.documents * (_RECORD_BYTES[is_full] + _TAG_BYTES)
    if enrolment.into:
        stats = state.engine.client.indices.stats(index=enrolment.source, metric="store")
        size += stats["_all"]["primaries"].get("store", {}).get("size_in_bytes", 0)
    return (
        f"Estimate: {seconds / 60:,.1f} minutes on one core like this one, "
        f"and {size / 1e6 + 45:,.0f} MB of disk before replicas."
    )


@click.command()
@click.argument("index", required=False)
@shared.fields_option
@shared.json_flag
@shared.engine_options
def check(index: str | None, fields: tuple[str, ...] | None, as_json: bool, **given: Any) -> int:
    """Try every kind of request that we make on your cluster, in scratch indices.

    With INDEX, they have its mappings and settings. INDEX itself is not changed.
    """
    from indexer.engine.admin.check import run_checks

    exit_on_termination()  # so that the scratch indices go, however it ends
    failed = 0
    with closing(run_checks(shared.open_state(given), index, fields)) as findings:
        for finding in findings:
            failed += finding.result == "fail"
            if as_json:
                shared.print_json(asdict(finding))
            else:
                line = f"{finding.result:<9}  {finding.name}"
                click.echo(
                    shared.printable(f"{line}: {finding.detail}" if finding.detail else line)
                )
    say(f"{failed} failed." if failed else "All passed.")
    return int(failed > 0)


@click.command()
@click.argument("alias")
@click.argument("new_index")
@shared.engine_options
def prepare(alias: str, new_index: str, **given: Any) -> None:
    """Tag NEW_INDEX before the enrolled ALIAS is swapped over to it."""
    from indexer.engine.admin.setup import prepare as prepare_index

    prepare_index(shared.open_state(given), alias, new_index)
    say(f"{new_index} is followed too. Swap once kpindex status {alias} --wait 3600 succeeds.")


@click.command()
@shared.index_argument
@shared.engine_options
def template(index: str, **given: Any) -> None:
    """Print our mappings as a component template, for new indices."""
    from indexer.engine.source.mapping import tag_mappings

    properties = tag_mappings(shared.open_state(given).enrolment(index).names)
    click.echo(json.dumps({"template": {"mappings": {"properties": properties}}}, indent=2))


@click.command()
@shared.index_argument
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--keep-tags", is_flag=True, help="Leave the tags in the documents.")
@shared.engine_options
def remove(index: str, yes: bool, keep_tags: bool, **given: Any) -> None:
    """Take away our values and indices. If interrupted, run it again."""
    from indexer.engine.admin.removal import remove as remove_enrolment

    state = shared.open_state(given)
    enrolment = state.enrolment(index)
    tags = f"the copy {enrolment.into}" if enrolment.into else "the tags in its documents"
    question = (
        f"Delete the curation and summaries of {index}{'' if keep_tags else f', and {tags}'}?"
    )
    try:
        is_confirmed = yes or click.confirm(question, err=True)
    except click.Abort:
        is_confirmed = False
    if not is_confirmed:
        raise InputError("nothing was removed; answer yes, or give --yes")
    removal = remove_enrolment(state, index, keep_tags)
    say(
        f"Removed the enrolment of {index}; {removal.restored:,} documents are as they were before."
    )
    if removal.mapped:
        say(
            f"The engine cannot delete mappings, so {', '.join(enrolment.names)} stay mapped in "
            f"{', '.join(removal.mapped)}. A later setup accepts them."
        )


@click.command()
@shared.index_argument
@click.argument("files", nargs=-1, required=True)
@click.option("--overwrite", is_flag=True, help="Replace documents that have the same id.")
@shared.layout_options
@shared.labels_option
@shared.engine_options
def ingest(index: str, files: tuple[str, ...], overwrite: bool, **given: Any) -> None:
    """Load files into an index, for people with no writer yet."""
    from tqdm import tqdm

    from indexer.engine.admin.ingest import ingest as load
    from indexer.files.records import read_records

    layout, outcomes = shared.layout_of(given), Counter[str]()
    records = ((layout.id_of(record), record) for record in read_records(files, layout))
    results = load(shared.open_state(given).engine, index, records, overwrite)
    try:
        for ingested in tqdm(results, unit=" documents", disable=None):
            outcomes[ingested.result] += 1
            if ingested.reason and outcomes["refused"] <= 20:
                say(f"{ingested.id}: {ingested.reason}")
    finally:
        if outcomes:
            say(", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.items()))
    if outcomes["refused"]:
        raise InputError(f"{outcomes['refused']:,} documents were not loaded; the others were")


COMMANDS = setup, check, prepare, template, remove, ingest
