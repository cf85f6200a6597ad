"""Judge which runs of words are boilerplate, from a sample of one tenant's documents."""

import numpy as np

from indexer.arrays import Array, find, run_starts
from indexer.corpus.boilerplate.removal import removed_words
from indexer.corpus.boilerplate.sample import Sample
from indexer.corpus.boilerplate.sentences import KEY_BITS, Sentences
from indexer.corpus.boilerplate.words import mixed

NO_KEYS = np.empty(0, np.int64)
LEAST_DOCUMENTS = 4
_ENOUGH_SHARE = 0.03
_ENOUGH_DOCUMENTS = 8
_STAYING_DOCUMENTS = 2
_LEAST_SIGNED_OFF = 20
_DOCUMENT_BITS = 63 - KEY_BITS
_MOST_ECHOING_SHARE = 0.75
_TELLING_WORD_LETTERS = 6
_TELLING_PAIR_LETTERS = 4  # in each of its words
_AMPLE_OWN_SHARE = 0.25
_LEAST_OWN_LETTERS = 10


def learn(sample: Sample, earlier: Array = NO_KEYS) -> Array:
    """The sorted keys of the boilerplate.

    A sample that is only a part of its corpus differs by chance from the last, so there the
    earlier keys give way only to a clear change.
    """
    least = max(LEAST_DOCUMENTS, min(_ENOUGH_DOCUMENTS, int(_ENOUGH_SHARE * sample.documents)))
    if sample.documents < least:
        return NO_KEYS
    sentences = sample.sentences
    keys = np.union1d(_judge(sentences, least), _sign_offs(sentences, sample.documents))
    if sample.is_whole or not len(keys) + len(earlier):
        return keys
    keys = np.union1d(keys, np.intersect1d(earlier, _judge(sentences, _STAYING_DOCUMENTS)))
    differs = removed_words(sentences, keys) != removed_words(sentences, earlier)
    changed = np.unique(sentences.document[sentences.of_word[differs]])
    return keys if len(changed) >= least // 2 else earlier


def count_documents(keys: Array, documents: Array) -> tuple[Array, Array]:
    """The distinct keys in order, and how many documents each has."""
    pairs = np.sort(keys << _DOCUMENT_BITS | documents)
    keys = pairs[run_starts(pairs)] >> _DOCUMENT_BITS
    starts = run_starts(keys)
    return keys[starts], np.diff(starts, append=len(keys))


def _judge(sentences: Sentences, least: int) -> Array:
    runs = sentences.runs
    sentence = sentences.of_word[runs.first]
    document = sentences.document[sentence]

    def frequent(among: Array) -> Array:
        keys, counts = count_documents(runs.key[among], document[among])
        return keys[counts >= least]

    is_frequent = sentences.has_key(frequent(~sentences.is_sign_off))
    is_repeated = sentences.repeated_words(is_frequent)
    # A run counts only inside repeated text: a common subject is in sentences that differ.
    counts = is_frequent & is_repeated[runs.first]
    if not len(frequent(counts)):
        return NO_KEYS
    echoes = _echoes_title(sentences)
    keys = frequent(counts & _has_own_text(sentences, is_repeated, echoes)[document])

    at = find(keys, runs.key)
    uses, echoing = (
        np.bincount(at[among & (at >= 0)], minlength=len(keys))
        for among in (counts, counts & echoes[sentence])
    )
    keys = keys[echoing < _MOST_ECHOING_SHARE * uses]
    return np.setdiff1d(keys, _subjects(sentences, keys))


def _sign_offs(sentences: Sentences, documents: int) -> Array:
    """The keys of names with which most documents end, each in a sentence of its own wording."""
    runs = sentences.sign_offs
    closing = sentences.of_word[runs.first]
    wordings = sentences.whole_keys(sentences.first[closing], sentences.stop[closing])
    distinct = np.unique(wordings, return_index=True)[1]
    keys, counts = count_documents(runs.key[distinct], sentences.document[closing[distinct]])
    return np.asarray(keys[counts >= max(_LEAST_SIGNED_OFF, documents / 2)])


def _echoes_title(sentences: Sentences) -> Array:
    """For each sentence: whether it shares a long word or a pair of words with its title."""
    words, sentence = sentences.words, sentences.of_word
    document, in_title = sentences.document[sentence], sentences.is_title[sentence]
    is_substantial = (words.letters >= _TELLING_PAIR_LETTERS) | (
        words.is_unspaced & (words.letters > 1)
    )
    opens_pair = is_substantial & np.roll(is_substantial, -1) & (sentence == np.roll(sentence, -1))
    kinds = [
        (words.hash, words.letters >= _TELLING_WORD_LETTERS),
        (mixed(words.hash) + np.roll(words.hash, -1), opens_pair),
    ]
    is_echo = in_title.copy()
    for hashes, is_telling in kinds:
        keys = (hashes >> np.uint64(64 - KEY_BITS)).view(np.int64)
        of_titles = is_telling & in_title
        # What most titles hold is the site's name, and no document's subject.
        distinct, titles = count_documents(keys[of_titles], document[of_titles])
        of_titles &= ~np.isin(keys, distinct[2 * titles > sentences.document[-1] + 1])
        own = keys << _DOCUMENT_BITS | document
        is_echo |= is_telling & (find(np.sort(own[of_titles]), own) >= 0)
    return np.asarray(sentences.total(is_echo) > 0)


def _has_own_text(sentences: Sentences, is_repeated: Array, echoes: Array) -> Array:
    """For each document: whether it is more than a copy of a text that others have too.

    A short ticket under a long disclaimer is, as the disclaimer has nothing to do with its title.
    """

    def total(of_sentences: Array) -> Array:
        return np.bincount(sentences.document, of_sentences)

    own = sentences.total(sentences.words.letters * ~is_repeated)
    # A line that is nearly all names and numbers only stamps a copy.
    is_stamp = sentences.total(~sentences.words.is_name_or_number) < sentences.size / 2
    is_stamp &= sentences.total(sentences.words.is_number) > 0
    has_some = total(own * (sentences.is_title | ~is_stamp)) >= _LEAST_OWN_LETTERS
    is_ample = total(own) >= _AMPLE_OWN_SHARE * total(sentences.letters)
    repeats_subject = total(echoes & (own == 0)) > 0
    return np.asarray(has_some & (is_ample | ~repeats_subject))


def _subjects(sentences: Sentences, keys: Array) -> Array:
    """The keys of short lines that running text uses too, such as the skills in a list."""
    short = np.flatnonzero(sentences.is_short)
    line_keys = sentences.whole_keys(sentences.first[short], sentences.stop[short])
    is_judged = find(keys, line_keys) >= 0
    short, line_keys = short[is_judged], line_keys[is_judged]
    lines, as_lines = count_documents(line_keys, sentences.document[short])
    in_text = np.zeros(len(lines), int)
    sentence = sentences.of_word
    for size in np.unique(sentences.size[short]).tolist():
        fits = np.arange(len(sentence)) + size <= sentences.stop[sentence]
        first = np.flatnonzero(fits & (sentences.size[sentence] > size))
        found = sentences.whole_keys(first, first + size)
        is_line = find(lines, found) >= 0
        used, counts = count_documents(found[is_line], sentences.document[sentence[first[is_line]]])
        in_text[find(lines, used)] += counts
    return np.asarray(lines[in_text > as_lines])
