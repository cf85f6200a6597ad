"""Language codes and detection. The texts are model-written."""

import subprocess
import sys

import pytest

from indexer.errors import InputError
from indexer.text.document import Document
from indexer.text.languages import check_language, detect_language, get_language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Kubernetes CNI", "en"),
        ("", "en"),
        ("Pokémon cards sell for more than they did at the café last year", "en"),
        ("The Japanese word 寿司 means sushi, and it is known all over the world.", "en"),
        ("GPUでTransformerを学習", "ja"),
        ("画像処理装置", "ja"),
        ("本文提出了一种基于深度学习的语音识别方法", "zh"),
        ("颱風過後農產品價格上漲", "zh"),
        ("Spring Boot에서 트랜잭션을 관리하는 방법", "ko"),
        ("Les réseaux de neurones sont utiles pour la traduction.", "fr"),
        ("Der Drucker im zweiten Stock geht nicht", "de"),
        ("DER DRUCKER IM ZWEITEN STOCK GEHT NICHT", "de"),
        ("No puedo entrar en mi cuenta", "es"),
        ("Não consigo entrar na minha conta", "pt"),
        ("Настройка сервера PostgreSQL для большой нагрузки", "ru"),
        ("המדפסת בקומה השנייה לא עובדת", "he"),
        ("الطابعة في الطابق الثاني لا تعمل", "ar"),
        ("چاپگر طبقه دوم کار نمی‌کند", "fa"),
        ("İkinci kattaki yazıcı çalışmıyor", "tr"),
        ("เครื่องพิมพ์ชั้นสองใช้งานไม่ได้", "th"),
        ("<style>" + "p {color: red} " * 2000 + "</style><p>Der Drucker geht nicht mehr.</p>", "de"),
    ],
    ids=lambda value: ascii(value[:12]),
)  # fmt: skip
def test_detection(text, language):
    assert detect_language(Document.from_text(text)) == language


def test_codes():
    given = "he iw pt_BR zh-Hant jw ceb AUTO".split()
    assert list(map(check_language, given)) == "he he pt zh jv ceb auto".split()
    assert "של" in get_language("he").stop_words
    with pytest.raises(InputError, match="unknown language"):
        check_language("english")


def test_english_and_japanese_load_no_other_languages_libraries():
    script = """
import sys
from indexer import Tagger
Tagger(method="fast").keywords(["Heat pumps are quiet.", "Solar water heaters", "音声を認識する。"])
print(*sys.modules)"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    others = "py3langid simplemma pymorphy3 kiwipiepy pythainlp opencc rjieba stopwordsiso"
    assert "fugashi" in run.stdout.split()
    assert not set(others.split()) & set(run.stdout.split())
