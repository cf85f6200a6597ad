"""Template tags and shortcodes, which no Markdown or HTML parser knows."""

import re

from indexer.text.markup.draft import BOUNDARY, Draft
from indexer.text.markup.patterns import pattern

_TEMPLATE_TAG = pattern(
    r"""\{(?:
        (?:%-?|\{[<%])[ ]*+(highlight|comment|mermaid|code)\b
            (?:[^{]++|\{(?!(?:%-?|\{[<%])[ ]*+(?:end|/)?\1\b))*+
            \{(?:%-?[ ]*+end|\{[<%][ ]*+/)\1[^{}]{0,9}\}\}?
      | (code|noformat)(?::[^{}]*+)?\}(?:[^{]++|\{(?!code|noformat))*+\{\2\}  # Jira
      | \{[^{}]{1,2000}+\}\}\}?          # Hugo, Liquid, Handlebars
      | %[^{}]{1,2000}+(?<=%)\}          # Liquid, Jinja
      | [:\#][^{}\n]{1,200}+\}           # attribute lists, Jinja's comments
      | /\*[^{}]{0,2000}+(?<=\*/)\}      # MDX's comments
    )""",
    re.VERBOSE,
)
_DIRECTIVE = pattern(
    r"""^[ \t]*+(?: :{3,}+[ ]?(?:\{?[\w-]++\}?)? | (?:!!!|\?\?\?\+?)[ ][a-z]++
                  | import[ ].{1,200}?[ ]from[ ]["'][@.\w/-]++["'];? )""",
    re.VERBOSE | re.MULTILINE,
)
_BRACKET_TAG = pattern(r"\[/?([A-Za-z][\w-]{0,30}+)(=[^\[\]\n]*+|[ ][\w-]++=[^\[\]]*+)?\](?!\()")
_BRACKET_CLOSING = pattern(r"\[/([A-Za-z][\w-]{0,30})\](?!\()")
_INLINE_BRACKET_TAGS = frozenset("b i u s color size font url".split())


def remove_shortcodes(draft: Draft) -> None:
    if "{" in draft.text:
        # No spaces round the boundary: it may stand for a Markdown link's target.
        draft.substitute(_TEMPLATE_TAG, lambda _: BOUNDARY)
    if "\n" in draft.text and any(s in draft.text for s in (":::", "!!! ", "??? ", "import ")):
        draft.substitute(_DIRECTIVE, lambda _: BOUNDARY)
    if "[" in draft.text and ("[/" in draft.text or '="' in draft.text):
        _remove_bracket_tags(draft)


def _remove_bracket_tags(draft: Draft) -> None:
    """BBCode and WordPress: a word in brackets is a tag if it is closed, or has attributes."""
    closed = {name.lower() for name in _BRACKET_CLOSING.findall(draft.text)}

    def replace(tag: re.Match[str]) -> str:
        name = tag[1].lower()
        if name not in closed and '="' not in tag[0]:
            return tag[0]
        return "" if name in _INLINE_BRACKET_TAGS else BOUNDARY

    draft.substitute(_BRACKET_TAG, replace)
