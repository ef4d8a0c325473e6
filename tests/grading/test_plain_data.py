"""What leaves a student's process comes out the same, and can make nothing but plain data."""

import base64
import io
import json
from collections import namedtuple
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from lecture_cli.grading.boundary.plain_data import decode, encode, update


def refuse(*parts):
    raise ValueError(parts)


def copied(value):
    return decode(json.loads(json.dumps(encode(value, refuse))), refuse)


LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
LEAVES |= st.complex_numbers() | st.fractions() | st.just(...)


@given(
    st.recursive(
        LEAVES,
        lambda x: st.lists(x) | st.tuples(x, x) | st.dictionaries(st.text() | st.integers(), x),
        max_leaves=8,
    )
)
def test_pythons_own_values(value):
    assert repr(copied(value)) == repr(value)


@given(
    arrays.arrays(
        arrays.scalar_dtypes() | arrays.array_dtypes(), arrays.array_shapes(min_side=0, min_dims=0)
    )
)
@pytest.mark.filterwarnings("ignore:Stored array in format")
def test_arrays(array):
    copy = copied(array)
    assert (copy.dtype, copy.shape, copy.tobytes()) == (array.dtype, array.shape, array.tobytes())


@pytest.mark.parametrize(
    "value",
    [
        np.float32(0.1),
        np.str_("a"),
        np.True_,
        np.array([[1, "a"], [None, [2]]], dtype=object),
        np.rec.fromarrays([[1.5], ["a"]], names="x,kind"),
        np.ma.array([1, 2], mask=[True, False]),
        Decimal("0.10"),
        {frozenset([1]), Fraction(1, 3)},
        range(2, 9, 3),
        pd.Series([1.5, None], ["a", "b"], name="x"),
        pd.DataFrame({"a": [1, 2], "b": ["x", "y"], "c": [0.5, 1]}).set_index(["a", "b"]),
        pd.DataFrame([[1, 2]], columns=["same", "same"]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_other_kinds(value):
    copy = copied(value)
    assert type(copy) is type(value)
    assert copy == value if isinstance(value, set) else repr(copy) == repr(value)


def test_a_named_tuple_a_long_number_and_a_generator():
    rng = np.random.default_rng(0)
    pair, number, copy = copied([namedtuple("Pair", "a b")(1, 2), -(10**5000), rng])
    assert (pair.b, number + 10**5000, copy.random()) == (2, 0, rng.random())


def saved(array):
    np.save(file := io.BytesIO(), array)
    return ["array", base64.b64encode(file.getvalue()).decode()]


@pytest.mark.parametrize(
    "data",
    [
        saved(np.array([{}])),
        saved(np.empty((10**12, 0))),
        ["objects", ["tuple", 10**12, 0], ["list"]],
        ["range", 0, 10**12, 1],
        ["generator", ["dict", ["list", "bit_generator"], ["list", "seed"]]],
        ["eval", "1"],
    ],
    ids=["a pickle", "a vast shape", "of objects", "a vast range", "another name", "another kind"],
)
def test_what_is_not_small_plain_data_is_refused(data):
    with pytest.raises(ValueError):
        decode(data, refuse)


def test_a_change_reaches_the_objects_that_the_caller_holds():
    array, inner, kinds = np.zeros(2), [1], {1}
    old = {"a": (array, 1), "b": [inner, kinds], "gone": 0}
    update(old, {"a": (np.ones(2), 1), "b": [[1, 2], {3}], "new": 5})
    assert (array.tolist(), inner, kinds, list(old)) == ([1, 1], [1, 2], {3}, ["a", "b", "new"])
    assert old["a"][0] is array
