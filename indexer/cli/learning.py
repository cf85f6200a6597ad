"""train and evaluate."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from indexer.cli import shared
from indexer.cli.shared import option
from indexer.errors import InputError

_labels = option(
    "--labels", default="keywords", metavar="FIELD", help="People's keywords [keywords]."
)


@click.command()
@click.argument("files", nargs=-1)
@click.option(
    "--output", "--out", "-o", required=True, type=click.Path(file_okay=False, path_type=Path)
)
@_labels
@click.option(
    "--base", "--model", metavar="DIR", help="Fine-tune this [the shipped model for the language]."
)
@click.option("--from-scratch", is_flag=True, help="Fine-tune nothing.")
@click.option(
    "--generator/--no-generator",
    default=True,
    help="Without it, the model has only the fast method.",
)
@click.option(
    "--encoder",
    type=click.Choice(["conv", "gru"]),
    help="From scratch; gru is the published one [conv].",
)
@click.option("--epochs", type=click.IntRange(1), default=5, help="At most [5].")
@click.option(
    "--embeddings", metavar="NAME", help="From scratch: start from a Hugging Face model's."
)
@option(
    "--language", default="auto", help="A code, auto, or neutral for a scorer for any language."
)
@click.option(
    "--noun-phrase-lean",
    type=click.FloatRange(0, 5),
    default=0,
    help="For general models: favour whole noun phrases in unfamiliar text [0].",
)
@shared.layout_options
@option("--index", help="Read this index, in place of files.")
@option("--sample", type=click.IntRange(1), default=200_000, help="From it, at most [200000].")
@shared.query_option
@shared.engine_options
def train(output: Path, base: str | None, from_scratch: bool, **given: Any) -> None:
    """Train a model on documents with people's keywords. Run it again to resume."""
    from indexer.tagging.model import DESCRIPTION, FILES, NEUTRAL, Model, shipped_models
    from indexer.text.languages import check_language
    from indexer.training.run import CHECKPOINTS, Recipe, by_language
    from indexer.training.run import train as run

    from_scratch = bool(from_scratch or given["encoder"] or given["embeddings"])
    if base and from_scratch:
        raise InputError("--base fine-tunes; --from-scratch, --encoder and --embeddings do not")
    if output.exists() and {path.name for path in output.iterdir()} - {*FILES, CHECKPOINTS}:
        raise InputError(f"{output} holds other files; give a new folder")
    if (output / DESCRIPTION).exists():
        raise InputError(f"{output} already holds a model; give a new folder, or delete it first")
    language = NEUTRAL if given["language"] == NEUTRAL else check_language(given["language"])
    start = (shipped_models().get(base) or Model(Path(base))) if base else None
    # Each file counts as a corpus of its own, as its subject may differ from the others'.
    sources = [[name] for name in given["files"]] or [[]]
    documents = [
        replace(document, scope=str(number))
        for number, files in enumerate(sources)
        for document in shared.documents_of(given | {"files": files})
    ]
    groups = by_language(documents, language)
    first, labelled = next(iter(groups.items()))
    if not start and not from_scratch and language != NEUTRAL:
        start = shipped_models().get(first)
    how = f"fine-tuning {start.language} model {start.id}" if start else "from scratch"
    if language != NEUTRAL:
        shared.say(
            f"Training on {len(labelled):,} of {len(documents):,} documents, in {first}, {how}."
        )
    named = shared.chosen(given, "generator", "encoder", "epochs", "embeddings", "noun_phrase_lean")
    recipe = Recipe(language, start, **named)
    model = run(groups, output, recipe)
    shared.say(f"Wrote model {model.id}. Use it with --model {output}")


@click.command()
@click.argument("files", nargs=-1)
@_labels
@click.option(
    "--methods",
    "--method",
    "methods",
    multiple=True,
    help="Of tfidf, neighbours, fast, generator, tar-rank, tar-high-rank and full [all].",
)
@shared.json_flag
@shared.layout_options
@shared.tuning_options
@shared.sample_options
@shared.engine_options
def evaluate(methods: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Compare methods against people's keywords."""
    from indexer.evaluation.comparison import METHODS, compare
    from indexer.tagging.model import choose_models

    names = [name.strip() for listed in methods for name in listed.split(",")] or list(METHODS)
    options = shared.options_of(given)
    models = choose_models(given["model"])
    reports = []
    for report in compare(shared.documents_of(given), names, options, models):
        reports.append(report)
        if as_json:
            shared.print_json(asdict(report))
        else:
            shared.say(f"measured {report.method}")
    if as_json:
        return

    def cell(value: float, interval: tuple[float, float] | None) -> str:
        return f"{value:.1f}" + (f" ±{(interval[1] - interval[0]) / 2:.1f}" if interval else "")

    rows = [
        [measure, *(cell(r.measures[measure], r.intervals.get(measure)) for r in reports)]
        for measure in reports[0].measures
    ]
    rows.append(["words, top 5", *(f"{r.words:.2f}" for r in reports)])
    rows.append(["training frequency, top 5", *(f"{r.training_frequency:.0f}" for r in reports)])
    shared.print_table(["%, with 95% intervals", *(r.method for r in reports)], rows)


COMMANDS = train, evaluate
