import random

from hypothesis import given
from hypothesis import strategies as st

from indexer import exact_json
from indexer.engine.source.numbers import engine_spelling, survives_update

NUMBERS = st.from_regex(
    r"-?(0|[1-9][0-9]{0,22})(\.[0-9]{1,22})?([eE][+-]?[0-9]{1,2})?", fullmatch=True
)


@given(NUMBERS)
def test_json_keeps_every_spelling(number):
    text = f'{{"a":[{number}]}}'
    assert exact_json.dumps(exact_json.loads(text)).decode() == text


def test_we_know_which_numbers_the_engine_respells(system):
    chance = random.Random(0)
    numbers = "1.10 19.90 1e3 -0 -0.0 0.0 0.001 0.0001 1.0E-4 9999999.5 1.0E7 1e400 7 19.5".split()
    numbers += [str(2**70), "0.12345678901234567890123", "12345678.9", "1.23456789E7", "100.0"]
    for _ in range(150):
        value = chance.uniform(-1, 1) * 10 ** chance.randint(-9, 12)
        numbers += [repr(value), f"{value:.2f}", engine_spelling(value)]
    index = system.create(0, mappings={"dynamic": False})
    system.write(index, {"1": {str(at): exact_json.loads(n) for at, n in enumerate(numbers)}})
    system.client.update(index=index, id="1", doc={"other": 1})
    after = system.source(index, "1")
    for at, number in enumerate(numbers):
        assert survives_update(exact_json.loads(number)) == (str(after[str(at)]) == number), number
