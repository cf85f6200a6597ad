"""The languages we know, what differs between them, and which one a document is in."""

from indexer.text.languages.codes import UNKNOWN, check_language
from indexer.text.languages.detection import detect_language
from indexer.text.languages.profiles import SEGMENTED, Language, get_language

__all__ = ["SEGMENTED", "UNKNOWN", "Language", "check_language", "detect_language", "get_language"]
