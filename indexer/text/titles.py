"""The title that a whole file or page gives itself."""

import html
import re

_HEADING = re.compile(r"\A\s*# +(.{1,300})|<title[^<>]{0,100}>([^<>]{1,300})</title>", re.I)


def find_title(text: str) -> str | None:
    heading = _HEADING.search(text[:5000])
    return html.unescape(heading[1] or heading[2]).strip() if heading else None
