"""Thai: its words come from the segmenter, and only one letter needs mending."""

from indexer.text.grammar.base import Grammar


def compose(text: str) -> str:
    """Unicode's compatibility form parts the vowel ำ in two, as nobody writes it."""
    return text.replace("\u0e4d\u0e32", "\u0e33")


class Thai(Grammar):
    """Shows a phrase with its vowels whole."""

    inflects = True

    def dictionary_form(self, phrase: str, before: str, after: str) -> str:
        return compose(phrase)
