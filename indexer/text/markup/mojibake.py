"""Text that was UTF-8 but was read in a one-byte encoding."""

import re
from collections.abc import Iterator
from functools import lru_cache

from indexer.text.markup.draft import Draft, Edit
from indexer.text.markup.patterns import pattern

_SECOND_BYTE = "\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ"
# The first bytes of a character as Windows-1252, Windows-1251 and Mac Roman show them.
_SIGN = pattern(
    f"[Â-ðвРС√‚](?:(?<=[Â-ð])[{_SECOND_BYTE}]|(?<=в)Ђ|(?<=[РС]).[РС]|(?<=√)[©®°º§∂±≥]|(?<=‚)Ä)"
)
# The second byte of à and of a no-break space looks like a space, and is often tidied into one.
_FIRST_HALF = pattern(r"[ÂÃ](?<![A-Z].)(?=\s|\Z)")
_RUN = pattern(r"[^\x00-\x7f]{2,}")


def repair_mojibake(draft: Draft) -> None:
    if _SIGN.search(draft.text):
        draft.apply([edit for run in _RUN.finditer(draft.text) for edit in _repairs(run)])
    if "Â" in draft.text or "Ã" in draft.text:
        draft.substitute(_FIRST_HALF, lambda half: " " if half[0] == "Â" else "à")


def _repairs(run: re.Match[str]) -> Iterator[Edit]:
    start, end = run.span()
    if not _SIGN.search(run[0]):
        return
    before, after = run.string[max(0, start - 2) : start], run.string[end : end + 1]
    fixed = _fixed(before if before.isascii() else " ", run[0], after)
    if fixed == run[0]:
        return
    if len(fixed.encode(errors="replace")) != end - start:
        yield start, end, fixed
        return
    for character in fixed:  # one by one, for exact spans in scripts without spaces
        size = len(character.encode(errors="replace"))
        yield start, start + size, character
        start += size


@lru_cache(maxsize=4096)
def _fixed(before: str, run: str, after: str) -> str:
    """The characters on each side help ftfy to tell mojibake from honest accents."""
    import ftfy

    return ftfy.fix_encoding(before + run + after).removeprefix(before).removesuffix(after)
