"""A letter's greeting, closing and signature."""

import re
from collections.abc import Iterator

from indexer.text.markup.draft import Range
from indexer.text.markup.patterns import pattern

_HELLO = r"""(?:Hi|Hello|Hey|Dear|Greetings|Good[ ](?:morning|afternoon|evening|day)
    |Hallo|Liebe[rs]?|Sehr[ ]geehrter?|Guten[ ](?:Tag|Morgen|Abend)|Geachte
    |Bonjour|Bonsoir|Salut|Ch[eè]re?s?|Madame|Ciao|Buongiorno|Gentile
    |Hola|Estimad[oa]s?|Buen[oa]s[ ](?:días|tardes)|Olá|Prezad[oa]s?
    |Здравствуйте|Добрый[ ]день|Привет|Уважаем\w\w|안녕하세요|您好|你好)"""
_EVERYONE = r"(?:all|team|there|everyone|everybody|folks|guys|support|zusammen|à[ ]tous|a[ ]todos)"
# Alone on its line, or with a comma in running text: "Hello Kitty, in pink" is neither.
_GREETING = rf"""[ >]*+(?:
      (?i:{_HELLO})(?:,?[ ][\w.'/&-]++){{0,5}}[ ]?[,!:，！][ ]*+(?=[\r\n\u2029])
    | (?i:{_HELLO})(?:[ ](?i:{_EVERYONE}))?(?:[ ]?[,!.，]|[ ]*+(?=[\r\n\u2029]))
    | (?:Hi|Hey|Dear)(?:[ ](?:Mr|Mrs|Ms|Dr)\.?)?[ ][A-Z]\w++(?:,|[ ]*+(?=[\r\n\u2029]))
    | Hello[ ][A-Z]\w++[ ]*+(?=[\r\n\u2029])
    | To[ ]whom[ ]it[ ]may[ ]concern )"""
opening_greeting = re.compile(rf"\s{{0,9}}{_GREETING}", re.VERBOSE).match
_GREETING_LINE = pattern(rf"\n{_GREETING}", re.VERBOSE)
_FORMAL_CLOSING = r"""
    (?:with[ ])?(?:(?:best|kind|kindest|warm|warmest|thanks[ ](?:and|&))[ ])?regards
    |best[ ]wishes|(?:yours[ ])?sincerely(?:[ ]yours)?|yours[ ](?:faithfully|truly)
    |(?:thanks|thank[ ]you)[ ]in[ ]advance
    |(?:mit[ ])?(?:freundliche|beste|viele|liebe|herzliche)n?[ ]gr(?:ü|ue)(?:ß|ss)en?
    |(?:bien[ ])?cordialement|atentamente|saludos(?:[ ]cordiales)?|un[ ]saludo|atenciosamente
    |cordiali[ ]saluti|met[ ]vriendelijke[ ]groet(?:en)?|с[ ]уважением"""
_CASUAL_CLOSING = r"""(?:many[ ])?thanks(?:[ ]again|[ ]a[ ]lot)?|thank[ ]you|cheers|all[ ]the[ ]best
    |best(?=,)|danke|gruß|merci|gracias|obrigad[oa]"""
_NAME = r"(?:[ ][A-ZÀ-Þ][\w.'-]*+){0,3}"
_CLOSING_LINE = pattern(
    rf"""\n[ >]*+(?:(?i:{_FORMAL_CLOSING}|{_CASUAL_CLOSING})(?:[,.!]++{_NAME})?|--)[ ]*+(?=\n)""",
    re.VERBOSE,
)
_LAST_WORDS = pattern(
    rf"(?<=[.?!][ ])(?i:{_FORMAL_CLOSING}|{_CASUAL_CLOSING})[,.!]?{_NAME}\s*+\Z", re.VERBOSE
)
# Names, posts and addresses are short, and are not sentences or a list's items.
_SIGNATURE = pattern(
    r"(?:\n\s*+(?![>#*•]|- |P\.?S\b)(?!.{0,80}(?: [a-z]++){4}).{1,80}+(?=\n)){0,10}"
)
_DELIMITED_SIGNATURE = pattern(r"(?:\n(?! *>).{0,100}+(?=\n)){0,12}")
_SIGNED_NAME = pattern(rf"[.?!)][ ]*+\n\s*+-{{0,2}}[ ]?([A-Z][a-z]++{_NAME})\.?\s*+\Z")
# What a mailing list adds: a rule, then a few lines with an address among them.
_LIST_FOOTER = pattern(r"\n[_-]{20}.*+(?=(?s:.)*(?:@|://))(?:\n\s*+.++){1,9}+\s*+\Z")
_DEVICE = pattern(
    r"""\n[ >]*+(?:Sent[ ](?:from|via|with)[ ](?:my[ ])?[A-Zi].{0,40}|Get[ ]Outlook[ ]for[ ].{0,60}
    |Von[ ]meinem[ ].{1,30}[ ]gesendet\.?|Envoyé[ ]de(?:puis)?[ ]mon[ ].{1,30}
    |Enviado[ ](?:desde[ ]mi|do[ ]meu)[ ].{1,30}|.{1,20}から送信)[ ]*+(?=\n)""",
    re.VERBOSE,
)
_JAPANESE_SIGNS = ("お世話", "お願い", "お疲れ", "拝啓")
_JAPANESE_FORMULA = pattern(
    r"""お世話に(?:なっております|なります|なっています|なりました)
    | お疲れ(?:様|さま)で(?:す|した)
    | お忙しい(?:ところ|中) | ご多忙の(?:ところ|中|折)
    | 恐縮(?:です|では) | 恐れ入ります | 平素(?:より|は)
    | お手数(?:です|をお[か掛]け)
    | ご\w\w(?:のほど|の程|を?(?=よろしく|宜しく|お願い|ください|いただ))
    | 何卒 | (?:よろしく|宜しく)?お願い(?:いたし|致し|申し上げ|し)ます | 拝啓 | 敬具""",
    re.VERBOSE,
)
_JAPANESE_ADDRESSEE = pattern(
    r"\s*+(?:.{1,30}\s++){0,2}?.{0,30}"
    r"(?:(?<![仕同多模一異])様|さま|さん|御中|各位)(?=[ ]*+[\r\n\u2029])"
)


def find_courtesies(lines: str, is_mail: bool) -> Iterator[Range]:
    """lines is the text from as_lines. Outside mail, only the text's end can be a closing."""
    start = 0 if is_mail else max(0, len(lines) - 400)
    for closing in _CLOSING_LINE.finditer(lines, start):
        is_delimiter = closing[0].strip() == "--"
        extent = _DELIMITED_SIGNATURE if is_delimiter and is_mail else _SIGNATURE
        signature = extent.match(lines, closing.end())
        is_opening = not lines[max(0, closing.start() - 20) : closing.start()].strip()
        yield closing.start(), (closing if is_opening or not signature else signature).end() - 1
    yield from ((line.start(), line.end() - 1) for line in _DEVICE.finditer(lines, start))
    if is_mail:
        yield from ((line.start(), line.end() - 1) for line in _GREETING_LINE.finditer(lines))
        if footer := _LIST_FOOTER.search(lines, max(0, len(lines) - 1000)):
            yield footer.start(), len(lines) - 2
        if last := _LAST_WORDS.search(lines, max(0, len(lines) - 100)):
            yield last.start() - 1, len(lines) - 2


def find_signed_name(lines: str) -> Iterator[Range]:
    """A name alone on the last line, after a finished sentence."""
    if signed := _SIGNED_NAME.search(lines, max(0, len(lines) - 200)):
        yield signed.start(1) - 1, signed.end(1) - 1


def find_japanese_courtesies(text: str) -> Iterator[Range]:
    if any(sign in text for sign in _JAPANESE_SIGNS):
        yield from (formula.span() for formula in _JAPANESE_FORMULA.finditer(text))
        if addressee := _JAPANESE_ADDRESSEE.match(text):
            yield addressee.span()
