"""English word lists. Published stop lists drop words such as "system", "AI" and "test"."""

STOP_WORDS = frozenset(
    """a about above according accordingly across actually after afterwards again against ago al
    albeit all allow allowed allowing allows almost along already also although always am among
    amongst an and another any anybody anyone anything anyway anywhere are around as at be became
    because become becomes becoming been before behind being below beside besides between beyond
    both but by called came can cannot cf come comes compared concerning consequently consider
    considered considering considers could currently demonstrate demonstrated demonstrates describe
    described describes despite did discuss discussed discusses do does doing done due during e.g.
    each eg either else elsewhere enough especially et etc even ever every everybody everyone
    everything everywhere except few fig finally followed for found from further furthermore gave
    get gets getting give given gives goes got had has have having he hence her here hereby herein
    hers herself him himself his how however i i.e. ie if in include included includes including
    indeed instead into introduce introduced introduces investigate investigated investigates is it
    its itself just last let lets like likely made mainly make makes many may maybe me meanwhile
    might more moreover most mostly mr mrs ms much must my myself namely neither never nevertheless
    no nobody none nonetheless nor not nothing now obtain obtained of off often on once ones only
    onto or other others otherwise our ours ourselves out over own particularly per perhaps please
    presented presents propose proposed proposes provide provided provides providing quite rather
    really recently regarding respectively said same say says see seem seemed seems seen several
    shall she should show showed showing shown shows significantly since so some somebody someone
    something sometimes somewhat specifically still such take taken takes than thanks that the
    their theirs them themselves then there thereby therefore these they this those though through
    throughout thus to today together told too took toward towards typically under unless unlike
    until up upon us used uses using usually various versus very via vs want was we went were what
    whatever when whenever where whereas whereby wherein whether which while who whom whose why
    will with within without would yes yesterday yet you your yours yourself""".split()
)
# Part of many phrases ("first order logic"), but no phrase on their own.
WEAK_WORDS = frozenset(
    "one two three four five six seven eight nine ten first second third new use well".split()
)
ACRONYMS_LIKE_STOP_WORDS = frozenset("IT US WHO CAN AM MS AL CF".split())
# "blockchain-based" mentions "blockchain".
MODIFIER_ENDINGS = frozenset(
    "assisted aware based centered centred centric dependent driven enabled enhanced guided "
    "induced inspired like mediated oriented powered related specific".split()
)
# Joined to the next part before stemming, so that "multi-agent" equals "multiagent".
PREFIXES = frozenset(
    "anti auto bi bio co cyber de e hyper inter macro meta micro multi nano neuro non off on post "
    "pre re semi socio sub super un".split()
)
ARTICLES = frozenset(("a", "an", "the"))
# A capital letter after one of these names a kind of it.
LETTERED_NOUNS = frozenset(
    "annex apolipoprotein appendix avenue bisphenol block category class coenzyme complex cyclin "
    "cyclosporine cytochrome exhibit factor grade group haemophilia hemophilia hepatitis "
    "immunoglobulin influenza level model part phase photosystem plan protein schedule series "
    "stage tier type vitamin vitamins war zone".split()
)
LATIN_PHRASES = {"a": "fortiori posteriori priori", "in": "silico situ utero vitro vivo"}
PLACE_ABBREVIATIONS = frozenset(("St", "Mt", "Ft"))
# A name with one of these may hold "and" or a preposition: "Food and Drug Administration".
INSTITUTION_NOUNS = frozenset(
    "act administration agency agreement association authority board bureau center centers centre "
    "college commission committee conference convention council court department federation "
    "foundation fund institute institutes ministry office organisation organization panel school "
    "service society treaty union".split()
)
