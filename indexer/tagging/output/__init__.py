"""From ranked phrases to the tags that people see."""
