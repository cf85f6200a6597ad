"""Languages, tokens, phrase keys and candidates."""
