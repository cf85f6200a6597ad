"""Where phrases come from, beyond those that the text spells."""
