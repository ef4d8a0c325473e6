"""Bytes become the text that was saved."""

import pytest

from lecture_utils._internal.decoding import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["", "a,b\n1,2\n", "é,b\n1,2", "BMI,town\n22,Köln\n", "€5 – “½”", "1,2\n" * 90_000 + "3,Zoë"],
    ids=["empty", "plain", "short", "starts like a bitmap", "signs", "an accent in the last byte"],
)
def test_text_comes_back_as_it_was_saved(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_what_is_no_text_is_a_value_error():
    with pytest.raises(ValueError):
        decode(bytes(range(256)))
