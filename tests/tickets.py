"""Seeded documents of invented words, no two of which share a sentence, and a notice to add."""

import random

NOTICE = "This message holds confidential material and is meant only for its named recipient."
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def invented_words(chance, count):
    return ["".join(chance.choices(_SYLLABLES, k=3)) for _ in range(count)]


def invented_name(seed):
    return " ".join(invented_words(random.Random(f"name {seed}"), 2)).title()


def ticket(seed):
    a, b, c, d, e, f, g = invented_words(random.Random(seed), 7)
    return {
        "title": f"{a} {b}".capitalize(),
        "body": f"The {a} {b} is in the {c}. A {d} of the {e} was with {f} and the {g}.",
    }
