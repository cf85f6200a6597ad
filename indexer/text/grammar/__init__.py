"""What each language knows of its noun phrases. A language's module loads when first needed."""

from functools import cache
from importlib import import_module

from indexer.text.grammar.base import Grammar

_GRAMMARS = {
    "ar": "arabic.Arabic",
    "de": "german.German",
    "es": "romance.Spanish",
    "fa": "persian.Persian",
    "fr": "romance.French",
    "he": "hebrew.Hebrew",
    "pt": "romance.Portuguese",
    "ru": "russian.Russian",
    "th": "thai.Thai",
    "tr": "turkish.Turkish",
}


@cache
def get_grammar(code: str) -> Grammar:
    if code not in _GRAMMARS:
        return Grammar(code)
    module, name = _GRAMMARS[code].split(".")
    return getattr(import_module(f"{__name__}.{module}"), name)(code)
