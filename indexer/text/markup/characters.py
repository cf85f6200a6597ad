"""One spelling for each character: NFKC, plain quotes and hyphens, and nothing invisible."""

import unicodedata
from typing import Any

import regex

from indexer.text.markup.draft import BOUNDARY, Draft

_PLAINER = {"’": "'", "‐": "-", "–": "-", "\xa0": " ", "\u3000": " ", "\u2028": BOUNDARY}
# Kept: powers and footnote marks (10⁶ is not 106), and Persian's half space.
_UNUSUAL = regex.compile(
    r"""(?P<kept> [⁰¹²³⁴-⁹⁻](?<=\d.|\p{Ll}{3}.)[⁰¹²³⁴-⁹]*
                | \u200c(?<=\p{Arabic}.)(?=\p{Arabic}) )
    | .?[\p{NFKC_QC=M}\uff9e\uff9f]{1,8} | [\p{NFKC_QC=N}\p{Cf}\p{Cs}\p{Cc}®]""",
    regex.VERBOSE,
)


def normalise_characters(draft: Draft) -> None:
    for character, plainer in _PLAINER.items():  # one for one, so no offset moves
        draft.text = draft.text.replace(character, plainer)
    if not _is_usual(draft.text.replace(BOUNDARY, " ")):
        draft.substitute(_UNUSUAL, _replace_unusual)


def _is_usual(text: str) -> bool:
    """A quick check that spares most text the slow search for _UNUSUAL."""
    return text.isprintable() and unicodedata.is_normalized("NFKC", text) and "®" not in text


def _replace_unusual(match: Any) -> str:
    found: str = match[0]
    if match["kept"]:
        return found
    category = unicodedata.category(found[0])
    if category in ("Cs", "Cc"):
        return BOUNDARY
    if category == "Cf" or found in "®™":
        return ""
    return unicodedata.normalize("NFKC", found).replace("‐", "-")
