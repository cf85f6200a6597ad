"""LaTeX's accents, commands and formulas, as abstracts and bibliographies have them."""

import re
from functools import lru_cache
from html.entities import html5

from indexer.text.markup.draft import BREAK, Draft, Edit
from indexer.text.markup.patterns import pattern

_LETTER = r"(?:\\[ij](?![a-z])[ ]?|[A-Za-z])"
# Without braces, \" and \' may be escaped quotes, and \v or \c part of a Windows path.
_ACCENT = rf"""\\(?: ['"`^~=.uvHckrdb]\{{{_LETTER}\}}
    | (?<=[A-Za-z{{]\\) (?: "(?:[aeiouyAEIOU]|\\i[ ]?) | '(?:[aeiouyAEIOUcnz]|s(?=[a-z}}])|\\i[ ]?)
                          | [`^~]{_LETTER} | [vcHuk][ ][a-z] | (?:ss|ae|aa|o|l)[ ](?=[a-z]) )
    | [vc][ ][CSZ](?=[a-z}}]) | (?:AA|AE|O|L)[ ](?=[a-z])
    | ['"`^][AEIOU](?=[a-z]++(?![^"\n]{{0,200}}\\['"](?![A-Za-z])))
    | (?:ss|ae|AE|oe|OE|aa|AA|[oOlLi])(?:\{{\}}|(?=\}})) )"""
_ACCENTS = pattern(rf"\{{{_ACCENT}\}}|{_ACCENT}", re.VERBOSE)
_FORMULA = pattern(
    r"""\$\$[^$]{1,2000}+\$\$ | \$(?=[^\s$])[^$\n]{1,300}+(?<=\S)\$(?!\d)
    | \\\((?:[^\\]|\\[^()]){1,300}+\\\)
    | \\begin\{(equation|align|eqnarray|gather|displaymath)\*?\}
        (?:[^\\]++|\\(?!(?:end|begin)\{\1))*+\\end\{\1\*?\}""",
    re.VERBOSE,
)
_ONE_SYMBOL = pattern(r"\$(?:[A-Za-z]|\\[A-Za-z]{2,10})\$")
_MATHEMATICS = pattern(r"[\\^]|_[{\d]")
_COMMAND = pattern(
    r"""\\(?:cite[a-z]*+|(?:eq|c|auto)?ref|label|url|href|begin|end|usepackage|documentclass
           |includegraphics|input|bibliography[a-z]*+)\*?(?:\[[^\[\]]*+\]){0,2}\{[^{}]*+\}
    | (?:\\(?:emph|text[a-z]{0,6}|math[a-z]{2,4}|underline)\{|\{\\(?:em|it|bf|sc|tt|rm)[ ])
        (?P<styled>[^{}]*+)\}
    | \\[A-Za-z]++\*?(?=\{) | \\item\b | \\(?P<escaped>[&%])""",
    re.VERBOSE,
)
_GREEK = pattern(r"\\(?<!\w\\)(alpha|beta|gamma|delta|epsilon|kappa|lambda|mu|pi|sigma|omega)\b")
_DASH_OR_TIE = pattern(r"(?<=\w)(?:--|~)(?=\w)")


def read_latex(draft: Draft) -> None:
    before = draft.text
    draft.substitute(_ACCENTS, lambda accent: _as_unicode(accent[0]))
    draft.substitute(_FORMULA, _replace_formula)
    draft.substitute(_GREEK, lambda letter: _greek_letter(letter[1]))
    draft.apply([edit for found in _COMMAND.finditer(draft.text) for edit in _command_edits(found)])
    if draft.text is not before:
        draft.substitute(_DASH_OR_TIE, lambda found: " " if found[0] == "~" else "-")


@lru_cache(maxsize=4096)
def _as_unicode(latex: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text  # type: ignore[import-untyped]

    return str(LatexNodes2Text().latex_to_text(latex))


def _replace_formula(formula: re.Match[str]) -> str:
    """A lone symbol may be part of a name, as in k-means. Two prices are no formula."""
    if _ONE_SYMBOL.fullmatch(formula[0]):
        symbol = formula[0][1:-1]
        return symbol if len(symbol) == 1 else _greek_letter(symbol[1:])
    return BREAK if _MATHEMATICS.search(formula[0]) else formula[0]


def _greek_letter(name: str) -> str:
    """HTML names the Greek letters as LaTeX does."""
    letter = html5.get(f"{name};", "")
    return letter if letter.isalpha() else BREAK


def _command_edits(command: re.Match[str]) -> list[Edit]:
    if not command.lastgroup:
        return [(*command.span(), BREAK)]
    start, end = command.span(command.lastgroup)
    return [(command.start(), start, ""), (end, command.end(), "")]
