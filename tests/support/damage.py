"""Valid documents with one field spoilt."""

import copy

from hypothesis import strategies as st

_JUNK = st.sampled_from([None, True, 0, 1.5, [], [None], {}, {"a": []}]) | st.text('az-/.[]"0*~%{}:\0')


@st.composite
def damaged(draw, document):
    spoilt = copy.deepcopy(document)
    places = list(_places(spoilt))
    holder, key = places[draw(st.integers(0, len(places) - 1))]
    holder[key] = draw(_JUNK)
    return spoilt


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])
