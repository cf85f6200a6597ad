"""What is read and what is left out of HTML, Markdown and typeset text. All are model-written."""

import subprocess
import sys

import pytest

from indexer.text.cleaning import BOUNDARY, CleanText


def read(text):
    """The clean text, with | for each run of boundaries."""
    parts = (" ".join(part.split()) for part in CleanText(text).text.split(BOUNDARY))
    return " | ".join(filter(None, parts))


def links(*names):
    return "".join(f'<li><a href="/{name}">{name}</a></li>' for name in names)


STORY = "Otters hunt eels in the estuary."
MENU = links("Weather", "Puzzles", "Obituaries")


@pytest.mark.parametrize(
    "body",
    [
        f"<nav>Sections</nav><p>{STORY}</p><footer>Imprint</footer>",
        f"<div>Weather</div><main><p>{STORY}</p><aside>Most read</aside></main><div>Imprint</div>",
        f"<div>Weather</div><div role=main>{STORY}</div>",
        f"<p>Weather</p><article>{STORY}</article>",
        f"<header><h1>The Courier</h1></header><p>{STORY}</p>",
        f'<div class="siteFooter">Imprint</div><div id="cookie-bar">Accept</div><p>{STORY}</p>',
        f'<div class="page has-sidebar"><p>{STORY}</p></div>',
        f'<div class="sidebar-layout"><p>{STORY}</p><p class="share">Tell a friend</p></div>',
        f"<div><h3>Sections</h3><ul>{MENU}</ul></div><p>{STORY}</p>",
        f"<div><ul>{MENU * 20}</ul>{STORY}</div>",
        f"<table><tr><td><a href=1>One</a> <a href=2>Two</a> <a href=3>Six</a><td>{STORY}</table>",
        f"<p>{STORY}</p><div>© The Courier <a href=/terms>Terms</a></div>",
        f"<p>{STORY}</p><div><h3>Popular this week</h3><a href=1>Rain</a><br><a href=2>Sun</a></div>",
        f"<p class=byline>By a reporter<p>{STORY}",
        f"<nav>Sections<main>{STORY}</main>",
        f"<script>let a = '<p>';</script><p hidden>Secret</p><button>Print</button>{STORY}<!-- a > b -->",
        f'<p title="a > b">{STORY}<sup><a href="#note">[1]</a></sup></p><pre><code>x = 1</code></pre>',
        f"<p>{STORY}</p>" + "".join(f"<a href=/{n}>Read more</a>" for n in range(4)),
    ],
)
def test_a_page_is_its_main_content(body):
    assert read(f"<!DOCTYPE html>\r\n<html><head><title>Otters</title></head><body>{body}") == STORY


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>Kil<b>n</b> <i>firing</i></p><p>glazes</p>", "Kiln firing | glazes"),
        ("<P>kilns<BR>glazes<LI>slips", "kilns | glazes | slips"),
        ("<a href=1>kilns</a> <a href=2>glazes</a>", "kilns | glazes"),
        ("<jats:p>Raku <jats:italic>ware</jats:italic></jats:p>", "Raku ware"),
        ("<item><![CDATA[<p>Raku ware</p>]]></item>", "Raku ware"),
        ("<ruby>窯<rp>(</rp><rt>かま</rt><rp>)</rp></ruby>元", "窯元"),
        ("<p>10<sup>6</sup> cells, H<sub>2</sub>O</p>", "10^6 cells, H2O"),
        ('<section id="cookies"><h2>Cookies</h2></section><p>Bake them until they are brown.</p>', "Cookies | Bake them until they are brown."),
        ("<p>Wrap it in <code>&lt;nav&gt;menu&lt;/nav&gt;</code></p>", "Wrap it in <nav>menu</nav>"),
        ("<p>A List<String> or a Vec<Style> of them</p>", "A List<String> or a Vec<Style> of them"),
        ("&lt;p class=&#34;x&#34;&gt;Raku&amp;nbsp;ware&lt;/p&gt;", "Raku ware"),
        ("&amp;lt;div&amp;gt;Raku ware&amp;lt;/div&amp;gt;", "Raku ware"),
        (r"\u003cp\u003eRaku ware\u003c/p\u003e\nkilns", "Raku ware | kilns"),
        ("[quote=ann]Raku [b]ware[/b][/quote][gallery ids=\"1,2\"] kilns", "Raku ware | kilns"),
    ],
)  # fmt: skip
def test_tags(markup, text):
    assert read(markup) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("# Kilns\nSlow **bisque** _firing_", "Kilns | Slow bisque firing"),
        ('Crème [brûlée](/a_(b) "Title") torch ![photo](a.png)', "Crème brûlée torch"),
        ("See [glazes][g] too.\n\n[g]: /notes/glazes 'Notes'", "See glazes too."),
        ("[kilns](a) [glazes](b)", "kilns | glazes"),
        ("Kilns\n\n~~~sh\nfire --hot\n~~~\n\n    cool(slowly);\n\nglazes", "Kilns | glazes"),
        ("# Kilns\n\n    An indented remark on kilns.", "Kilns | An indented remark on kilns."),
        ("| clay | cone |\n|---|---|\n| porcelain | ten |", "clay | cone | porcelain | ten"),
        ("> Slow bisque\n> firing helps.", "Slow bisque firing helps."),
        ("Put `<script>` last, then <b>test</b>", "Put `<script>` last, then test"),
        ("<div>\nRead [the notes](/notes)\n</div>", "Read the notes"),
        ('{{< note kind="x" >}}Kilns{{< /note >}} [glazes]({{< ref "g.md" >}})', "Kilns | glazes"),
        ("{% include a.html %}Kilns {{ site.name }}\n{: .lead }", "Kilns"),
        ("Kilns{% highlight c %}if (a) { b(); }{% endhighlight %}glazes", "Kilns | glazes"),
        ("import Tabs from '@theme/Tabs';\n\n:::tip\nKilns\n:::\n\n<Tabs wide={true} />", "Kilns"),
        ("---\nlayout: page\ntags:\n- clay\n---\nKilns", "Kilns"),
        ("+++\r\ndraft = true\r\n+++\r\nKilns", "Kilns"),
        ("---\rdraft: true\r---\r# Kilns\r\r```\rcode\r```\rglazes", "Kilns | glazes"),
        ('{\n  "draft": true\n}\n\nKilns', "Kilns"),
        ("---\n\nKilns are **hot**.\n\n---\n\nglazes", "Kilns are hot. | glazes"),
        ("Kilns {code:c}if (a) { b(); }{code} glazes", "Kilns | glazes"),
    ],
)  # fmt: skip
def test_markdown(markup, text):
    assert read(markup) == text


@pytest.mark.parametrize(
    ("typeset", "text"),
    [
        ("the evapo-\nration of sea-\nwater", "the evaporation of seawater"),
        ("a well-\nknown, wood-\nfired, state-of-the-\nart kiln", "a well-known, wood-fired, state-of-the-art kiln"),
        ("Die Wärme-\r\npumpe und Ein-\nund Ausgang", "Die Wärmepumpe und Ein- und Ausgang"),
        ("the tempera- ture of pre- and post-war kilns", "the temperature of pre- and post-war kilns"),
        ("COVID-\n19, e-\nmail and deci-\nsion-making", "COVID-19, e-mail and decision-making"),
        (r"Erd\H os and M\o ller on the \beta-sheet", "Erdős and Møller on the β-sheet"),
        ("voilÃ  [cid:image1.png@01D9] tout", "voilà | tout"),
        ("vitri\xad\nfied", "vitrified"),
        (r"Schr\"{o}dinger, Poincar\'e, {\v C}ech and Ha\v{s}ek", "Schrödinger, Poincaré, Čech and Hašek"),
        (r"Navier--Stokes in \emph{porous media} \cite[p. 2]{a} with $x_{1}^2$ cells", "Navier-Stokes in porous media | with | cells"),
        (r"$k$-means and the $\alpha$-helix", "k-means and the α-helix"),
        ("The crÃ¨me brÃ»lÃ©e isnâ€™t burnt,Â it is glazed", "The crème brûlée isn't burnt, it is glazed"),
        ("陶芸の窯".encode().decode("latin-1"), "陶芸の窯"),
        ("Гончарная печь".encode().decode("cp1251"), "Гончарная печь"),
        ("Kilns crack (Okafor et al., 2011; Li & Berg 2009) as Duval et al. saw", "Kilns crack | as | saw"),
        ("Kilns crack.\n\nReferences\nA. Li. Clay. 2009.\nB. Berg. Ash. 2011.", "Kilns crack."),
        ("Kilns crack. Copyright 2019 Potters Guild Inc. All rights reserved", "Kilns crack. | ."),
        ("See shelf_2 (1).JPG, docs/cones.pdf and /srv/kiln/logs today", "See | , | and | today"),
        ("Glazes run. " * 15 + "Edit kiln.yaml now", "Glazes run. " * 15 + "Edit | now"),
    ],
)  # fmt: skip
def test_typeset_text(typeset, text):
    assert read(typeset) == text


@pytest.mark.parametrize(
    "text",
    [
        "a List<String>, a Map<K, V> and an Optional<Object>",
        "if a < b and c > d, or a<b and c>d",
        "write to Ann <ann@example.org> about the <title> element",
        "AT&T sells R&D for $5 or $10",
        r"she said \"always\" and it\'s true",
        "10⁶ cells",
        "x**2 plus y**2",
        "Größe, «déjà» and SÃO JOÃO",
        "نیم\u200cفاصله",
        "Windows (Windows 2000) and Node.js read package.json and TCP/IP",
        "https://example.org/a/b,c.html?page=two",
        "Hello Kitty, in pink",
        "Copyright law protects authors",
    ],
)
def test_text_that_only_looks_like_markup_stays(text):
    assert read(text) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (f"<html><body><nav><ul>{MENU}</ul></nav>", "Weather | Puzzles | Obituaries"),
        ("<html><title>Kilns</title><script>start()</script>", "Kilns"),
        ("<pre>A letter about kilns</pre>", "A letter about kilns"),
        ("```\nfire(kiln)\n```", "fire(kiln)"),
        ("![A kiln](kiln.png)", "A kiln"),
        ("kiln.png", "kiln.png"),
        ("<p><img src=a.png></p>", ""),
    ],
)
def test_a_document_that_would_be_left_with_nothing_keeps_its_text(markup, text):
    assert read(markup) == text


def test_plain_text_loads_no_parser():
    program = """
import sys
from indexer.text.cleaning import CleanText
CleanText("Café prices rose: a < b & c.\\n\\nA second paragraph, at $5.")
print(*{"turbohtml", "pyromark", "ftfy", "pylatexenc"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
