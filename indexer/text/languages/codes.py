"""The language codes that people may give."""

from indexer.errors import InputError

UNKNOWN = "und"
CODES = frozenset(
    """aa ab af ak am ar as ay az ba be bg bh bi bn bo br bs ca ceb chr co crs cs cy da de dv dz
    ee el en eo es et eu fa fi fj fo fr fy ga gaa gd gl gn gu gv ha haw he hi hmn hr ht hu hy
    ia id ie ig ik is it iu ja jv ka kha kk kl km kn ko kri ks ku ky la lb lg lif ln lo loz lt
    lua luo lv mfe mg mi mk ml mn mr ms mt my na ne new nl nn no nr nso ny oc om or os pa pam
    pl ps pt qu raj rm rn ro ru rw sa sco sd sg si sk sl sm sn so sq sr ss st su sv sw syr ta
    te tg th ti tk tl tlh tn to tr ts tt tum tw ug uk ur uz ve vi vo war wo xh xxx yi yo za zh
    zu zzb zze zzh zzp""".split()
)
_OTHER_CODES = {"iw": "he", "jw": "jv", "nb": "no"}


def usual_code(code: str) -> str:
    """One code for each language: "he" for "iw", and "pt" for "pt_BR"."""
    plain = code.lower().replace("_", "-").partition("-")[0]
    return _OTHER_CODES.get(plain, plain)


def check_language(code: str) -> str:
    """The code in its usual form; "auto" stands for detection."""
    plain = usual_code(code)
    if plain != "auto" and plain not in CODES:
        raise InputError(f"unknown language {code!r}: give a code such as en or ja, or auto")
    return plain
