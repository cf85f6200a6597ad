import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from indexer.corpus.vectors import in_title, keys_and_counts, leading_keys, stands_alone

# A key, a count, whether in the title, and whether standing alone.
terms = st.lists(
    st.tuples(
        st.integers(0, 2**48 - 1), st.sampled_from([1, 2, 16383]), st.booleans(), st.booleans()
    )
)


def stored(terms):
    entries = [key << 16 | count << 2 | title << 1 | alone for key, count, title, alone in terms]
    return np.array(entries, np.uint64)


@given(terms)
def test_the_stored_layout(terms):
    vector = stored(terms)
    columns = *keys_and_counts(vector), in_title(vector), stands_alone(vector)
    assert list(zip(*columns, strict=True)) == terms


@given(terms, st.integers(0, 9))
def test_leading_keys_go_by_count_then_title_then_standing_alone(terms, limit):
    best_first = sorted(terms, key=lambda term: term[1:], reverse=True)
    assert leading_keys(stored(terms), limit).tolist() == [key for key, *_ in best_first[:limit]]
