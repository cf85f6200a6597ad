"""What is read of a message. All the messages are model-written."""

import pytest

from tests.indexer.text.test_markup import read

OWN = "The loading dock scanner rejects every pallet label."
OLD = "Lunch menus change on Fridays."
QUOTED_PRINTABLE = OWN.replace("ann", "a=\nn=6E")


@pytest.mark.parametrize(
    "message",
    [
        f"Dear Ms Okafor,\n\n{OWN}\n\nKind regards,\nTom Berg\nShift Lead\nAcme Freight",
        f"Hello all, {OWN} Thanks, Tom",
        f"Sehr geehrte Damen und Herren,\r\n\r\n{OWN}\r\n\r\nMit freundlichen Grüßen\r\nTom Berg",
        f"{OWN}\n\nSent from my Pixel",
        f"Hi,\n{OWN}\n\nTom",
        f"Hi Ann\n{OWN}\n-- \nTom Berg, who drives the big red lorry",
        f"{OWN}\n\nOn Tue, 4 Feb 2025 at 10:02, Ann Li\n<ann@example.org> wrote:\n\n> {OLD}\n>> {OLD}",
        f"Ann wrote:\n> {OLD}\n\n{OWN}",
        f"{OWN}\n\nAm 04.02.2025 um 10:02 schrieb Ann Li:\n{OLD}",
        f"{OWN}\n\n2025年2月4日 10:02 Ann <ann@example.org>:\n> {OLD}",
        f"{OWN}\n\n----- Original Message -----\nFrom: Ann\nSubject: Lunch\n\n{OLD}",
        f"{OWN}\r\rVon: Ann Li\rGesendet: Dienstag, 4. Februar 2025 10:02\rBetreff: Lunch\r\r{OLD}",
        f"<div>Hi Ann,<br>{OWN}<br>Cheers,<br>Tom</div><div class=gmail_quote>{OLD}</div>",
        f"<p>{OWN}</p><p><b>From:</b> Ann<br><b>Sent:</b> 10:02<br><b>Subject:</b> Lunch</p><p>{OLD}</p>",
        f"Received: from a\n\tby b\nFrom: tom@example.org\nSubject: Labels\nX-Mailer: Post\n\n{OWN}",
        f"From: tom@example.org\nTo: b\n\n{OWN}\n{'_' * 40}\nDock mailing list\ndock@example.org\n",
        "From: tom@example.org\nContent-Type: multipart/mixed;\n boundary=frontier\n\n--frontier\n"
        f"Content-Transfer-Encoding: quoted-printable\n\n{QUOTED_PRINTABLE}\n"
        f"--frontier\nContent-Type: image/png\n\n{'QUJD' * 19}\nQQ==\n--frontier--\n",
        f"RE: Fwd: {OWN}",
    ],
)
def test_a_message_is_what_its_writer_wrote(message):
    assert read(message) == OWN


def test_a_quoted_message_is_read_when_the_writer_adds_nothing():
    assert read(f"Same here.\n\nAnn wrote:\n> Hi Tom,\n> {OWN}") == f"Same here. | {OWN}"


def test_a_forwarded_message_is_read():
    headers = "---- Forwarded message ----\nFrom: ann@example.org\nSubject: Lunch"
    assert read(f"{OWN}\n\n{headers}\n\n{OLD}") == f"{OWN} | {OLD}"


def test_japanese_courtesies():
    text = read("営業部 山田様\nお世話になります。\n請求書の再発行をよろしくお願いします。")
    assert text == "。 請求書の再発行を | 。"


@pytest.mark.parametrize(
    "text",
    [
        f"{OWN}\n\nDarwin wrote:\n\n> {OLD}",
        f"{OWN}\n\nFrom: Leeds\nTo: York\nDate: 4 May\n\n{OLD}",
        f"{OWN}\n\nTo: Staff\nFrom: Canteen\nSubject: Lunch\n\n{OLD}",
        f"{OWN}\n\nThanks to a new cook, all is well.\n{OLD}",
    ],
)
def test_other_documents_keep_what_they_quote(text):
    assert OWN in read(text)
    assert OLD in read(text)
