"""The one error family that the command line prints as a single line."""


class KpindexError(Exception):
    """Something the user can put right; the message gives the cause and the remedy."""


class InputError(KpindexError):
    """A file, a document or an option that cannot be used."""


class EngineError(KpindexError):
    """The search engine is out of reach, or refuses."""


class UnsafeIndexError(KpindexError):
    """Writing to this index could harm its owner's data."""


class FormatError(KpindexError):
    """Stored data is in a format that this release cannot read."""


class MissingDocumentError(InputError):
    """No document has that id."""
