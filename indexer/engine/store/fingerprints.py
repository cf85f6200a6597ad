"""Which settings each stage reads, so that a change repeats only the stages that it touches.

Fingerprints are stored, and replaced only when a stage's settings change. So a release that adds
an option, or reads text differently, retags nothing by itself.
"""

from collections.abc import Callable
from dataclasses import replace

from indexer.engine.store.digests import digest
from indexer.engine.store.enrolment import Enrolment, Fingerprints
from indexer.tagging.options import DEFAULT_METHOD
from indexer.tagging.output.postprocessing import PostProcessor

# Raise it when the same text gives other terms, so that the next retag analyses it again.
_READER_VERSION = 2


def _analysis_settings(enrolment: Enrolment) -> object:
    options = enrolment.options
    read = enrolment.fields, enrolment.labels_field, enrolment.scope_field
    generator = options.wants_generator and (_models(enrolment), options.uses_wide_beam)
    return _READER_VERSION, read, options.language, options.keeps_every_term, generator


def _ranking_settings(enrolment: Enrolment) -> object:
    options = enrolment.options
    similarity = options.weighting, options.norm, options.neighbours, options.min_count
    choice = options.reranker, options.dense, options.present_only
    depth = PostProcessor(options).depth, options.wants_many_phrases
    return options.method or DEFAULT_METHOD, _models(enrolment), similarity, choice, depth


def _output_settings(enrolment: Enrolment) -> object:
    return enrolment.options.top


def _models(enrolment: Enrolment) -> object:
    return enrolment.options.is_learned and sorted(enrolment.models.items())


_STAGES: dict[str, Callable[[Enrolment], object]] = {
    "analysis": _analysis_settings,
    "ranking": _ranking_settings,
    "output": _output_settings,
}


def with_fingerprints(enrolment: Enrolment, before: Enrolment | None = None) -> Enrolment:
    """Renew the fingerprint of each stage whose settings are not as before; all, on a retag."""
    is_retag = not before or before.retags_asked != enrolment.retags_asked
    renewed = {
        stage: digest(settings(enrolment))
        for stage, settings in _STAGES.items()
        if is_retag or (before and settings(before) != settings(enrolment))
    }
    kept = before.fingerprints if before else Fingerprints()
    return replace(enrolment, fingerprints=replace(kept, **renewed))
