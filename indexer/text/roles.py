"""The places that a word may take in a noun phrase, as bits that combine."""

from typing import Final


class Role:
    """Plain numbers and not an enumeration, since they are mostly used on arrays of bytes."""

    NONE: Final = 0  # a verb or an adverb
    OPENS: Final = 1
    CLOSES: Final = 2
    FOLLOWS: Final = 4  # may come after another word of its phrase
    LEADS: Final = 8  # may come before one
    COMMON: Final = 16  # is no name, so a capital at its start is idle
    # Bits that each grammar may use to pass a word's facts to its look at the context.
    FIRST_FACT: Final = 32
    SECOND_FACT: Final = 64
    THIRD_FACT: Final = 128

    NOUN: Final = OPENS | CLOSES | FOLLOWS | LEADS
    BEFORE_NOUN: Final = OPENS | FOLLOWS | LEADS
    AFTER_NOUN: Final = CLOSES | FOLLOWS | LEADS
    LAST_NOUN: Final = OPENS | CLOSES | FOLLOWS
