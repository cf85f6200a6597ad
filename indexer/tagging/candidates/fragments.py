"""Keeps out of a ranking the pieces of names, and what is no bare noun phrase."""

from dataclasses import replace

import numpy as np

from indexer.arrays import Array, best_first, find, spread
from indexer.tagging.ranking import Ranking
from indexer.text import english
from indexer.text.candidates import Candidates, identities
from indexer.text.english_vocabulary import are_common_words
from indexer.text.tokens import Kind


def whole_phrases(ranking: Ranking, candidates: Candidates, vocabulary: Array | None) -> Ranking:
    """A name takes the place of its best piece. Phrases of people's vocabulary stay as they are."""
    row = np.where(ranking.is_absent, ranking.row, _whole_rows(candidates)[ranking.row])
    if vocabulary is not None:
        row = np.where(find(vocabulary, ranking.key) >= 0, ranking.row, row)
    is_moved = (row != ranking.row) & (row >= 0)
    is_kept = row == ranking.row
    absent = [ranking.absent_spellings[at] for at in ranking.identity[ranking.is_absent].tolist()]
    is_kept[ranking.is_absent] = [
        spelling.partition(" ")[0] not in english.ARTICLES for spelling in absent
    ]
    rivals = np.flatnonzero(np.isin(row, row[is_moved]))
    is_kept[rivals] = False
    is_kept[rivals[best_first(row[rivals], ranking.score[rivals], 1)]] = True
    key = np.where(is_moved, candidates.key[row], ranking.key)
    return replace(ranking, key=key, row=row).take(np.flatnonzero(is_kept))


def _whole_rows(candidates: Candidates) -> Array:
    """The row to show for each: its own, that of the one name it occurs in, or -1 for none."""
    tokens, whole = candidates.tokens, np.arange(len(candidates))
    if len(candidates.names[0]):
        name = _enclosing_names(candidates)
        is_piece = (candidates.total(name < 0) == 0)[candidates.row]
        whole[candidates.row[is_piece]] = name[is_piece]
    opening = candidates.first[candidates.runs]
    is_article = tokens.is_one_of(english.ARTICLES, opening) & (tokens.kind[opening] == Kind.STOP)
    whole[is_article | (candidates.total(candidates.is_noun_phrase) == 0)] = -1
    return whole


def _enclosing_names(candidates: Candidates) -> Array:
    """For each occurrence, the row of the name that it is a piece of, or -1."""
    tokens, (first, size) = candidates.tokens, candidates.names
    names = identities(tokens.document[first], tokens.keys_of(first, size))
    is_name = np.isin(candidates.identity, names)[candidates.row]
    first, size = candidates.first[is_name], candidates.size[is_name]
    name_at = np.full(len(tokens), -1)
    name_at[spread(first, size)] = np.repeat(candidates.row[is_name], size)
    first, stop = candidates.first, candidates.first + candidates.size
    # "New York" is a name of its own in "University of New York"; "Care Act" is not.
    uncommon = np.append(0, np.cumsum(~are_common_words(tokens.records["word"])))
    is_piece = (name_at[first] == name_at[stop - 1]) & (uncommon[first] == uncommon[stop])
    return np.where(is_piece, name_at[first], -1)
