"""English singulars and plurals, in any letter case. Stored concept keys depend on these rules."""

import re
from functools import lru_cache

_NOT_PLURAL = frozenset("news aids series species windows economics physics".split())
_BEFORE_NAMES = frozenset("microsoft ms hiv for on of with and".split())
# Their plurals add -es.
_SINGULARS_IN_S = frozenset("alias atlas bias canvas gas iris lens pancreas pelvis".split())
# Whether a final S is an acronym's last initial or its plural cannot be told from its letters.
_ACRONYMS_IN_S = frozenset(
    "bios cmos cors dbms ddos ftps gnss hdfs https iaas imaps ldaps macos mems mers mtls ntfs paas "
    "rdbms saas sars smtps".split()
)
_COUNTED_ACRONYMS = frozenset(
    "api asic atm bci ceo cnn cpu dll dnn dvd erp etf faq fpga gan gif gnn gpu gui hmm ide isp kpi "
    "lcd led llm lstm mooc mri nft ngo pcb pda pdf rna rnn sdk sku sla sme snp ssd suv svm tpu uav "
    "uri url usb vlm vpn".split()
)
_LONGEST_ACRONYM = 5
_BEGINS_LIKE_A_WORD = re.compile(
    r"(?:[^aeiou]?|[bcfgps]l|[bcdfgptw]r|[cpstw]h|s[ckmnpqtw]|[dt]w|[gk]n|s[cpt][lr]|[st]hr)[aeiouy]"
).match
_IRREGULAR = dict(
    pair.split(":")
    for pair in """ads:ad alumni:alumnus alveoli:alveolus apices:apex appendices:appendix
    automata:automaton axes:axis bacilli:bacillus bacteria:bacterium buses:bus cacti:cactus
    cds:cd codices:codex consortia:consortium corpora:corpus cortices:cortex
    criteria:criterion curricula:curriculum dice:die dies:die elves:elf
    equilibria:equilibrium evs:ev extrema:extremum foci:focus fora:forum fungi:fungus
    ganglia:ganglion genera:genus helices:helix indices:index ins:in lice:louse lies:lie
    lives:life loci:locus matrices:matrix maxima:maximum memoranda:memorandum
    millennia:millennium minima:minimum mitochondria:mitochondrion moduli:modulus
    momenta:momentum nuclei:nucleus ons:on optima:optimum oxen:ox people:person
    phenomena:phenomenon phyla:phylum pies:pie polyhedra:polyhedron quanta:quantum
    quizzes:quiz radii:radius schemata:schema simplices:simplex spectra:spectrum
    stimuli:stimulus stomata:stoma strata:stratum syllabi:syllabus symposia:symposium
    taxa:taxon termini:terminus tetrahedra:tetrahedron thesauri:thesaurus ties:tie tvs:tv
    ups:up vertices:vertex vms:vm vortices:vortex
    peoples:person""".split()
)
# These also end compounds: "firemen", "bookshelves".
_IRREGULAR_ENDINGS = dict(
    pair.split(":")
    for pair in """children:child women:woman men:man mice:mouse geese:goose feet:foot teeth:tooth
    knives:knife wives:wife leaves:leaf loaves:loaf calves:calf halves:half shelves:shelf
    selves:self wolves:wolf thieves:thief scarves:scarf hooves:hoof dwarves:dwarf
    wharves:wharf""".split()
)
_IRREGULAR_ENDING = re.compile(f"(?:{'|'.join(_IRREGULAR_ENDINGS)})$")
_NOT_IRREGULAR = re.compile("(?:^[ao]|^ra|^[sy]e|[iu]|do|sta|car|hy)men$|pumice")
_PLURAL = re.compile(r"(?<=\w\w)ies$|(?:(?<=ss)|(?<=[cs]h)|(?<=x)|(?<=[tz]z))es$|(?<=\w\w[^sui])s$")
# What a plural leaves in doubt: "movies" and "cities", "caches" and "batches", "houses" and
# "viruses", "shoes" and "heroes", "menus" and "virus", "analyses" and "phases".
_IN_DOUBT = [
    (re.compile(pattern), ending)
    for pattern, ending in [
        (r"(?<=\w\w)ie$", "y"),
        (r"(?:(?<=ch)|(?<=\w\wo)|(?<=\w\wus)|(?<=\w\wss)|(?<=\w\wa)|(?<=[tz]z))e$", ""),
        (r"(?<=\w\w\w)u$|(?<=ea)ux$", "us"),
        (r"(?<=\w\ws)is$", "e"),
        (r"(?<=\w\wi)s$", ""),
    ]
]
_BEYOND_DOUBT = frozenset("basis ellipsis julie marie".split())


@lru_cache(100_000)
def singular(word: str) -> str:
    """In lower case. Where the plural leaves a doubt, as "movies" does, it may be no word."""
    lower = word.lower()
    if lower in _IRREGULAR:
        return _IRREGULAR[lower]
    if (ending := _IRREGULAR_ENDING.search(lower)) and not _NOT_IRREGULAR.search(lower):
        return lower[: ending.start()] + _IRREGULAR_ENDINGS[ending[0]]
    if lower[-1] != "s" or lower.endswith("js") or lower in _ACRONYMS_IN_S:
        return lower
    if lower[:-1] in _COUNTED_ACRONYMS or is_plural_acronym(word):
        return lower[:-1]
    if lower in _NOT_PLURAL or lower in _SINGULARS_IN_S or _is_acronym(word):
        return lower
    if lower.removesuffix("es") in _SINGULARS_IN_S:
        return lower[:-2]
    return _PLURAL.sub(lambda ending: "y" if ending[0] == "ies" else "", lower)


@lru_cache(100_000)
def without_number(word: str) -> str:
    """The same for a noun's singular and its plural, though often no word."""
    form = singular(word)
    if form in _BEYOND_DOUBT or form in _SINGULARS_IN_S:
        return form
    for pattern, ending in _IN_DOUBT:
        if found := pattern.search(form):
            return form[: found.start()] + ending
    return form


def is_plural_after(modifier: str, word: str) -> bool:
    """Windows and AIDS are no plurals, but "time windows" and "hearing aids" are."""
    return word.lower() in ("aids", "windows") and modifier.lower() not in _BEFORE_NAMES


def is_plural_acronym(word: str) -> bool:
    return word[-1] == "s" and len(word) > 2 and word[:-1].isupper()


def _is_acronym(word: str) -> bool:
    """As against an ordinary word in capitals."""
    if word[-1] != "S":
        return False
    is_initials = len(word) <= _LONGEST_ACRONYM and not _BEGINS_LIKE_A_WORD(word.lower())
    return is_initials or not word.isupper()
