import os

import pytest

from lecture_cli.sandbox import proof


@pytest.fixture(params=proof.MECHANISMS)
def mechanism(request, monkeypatch):
    """Run the test under each of this system's sandboxes. In CI, all of them must work."""
    if (fault := proof.fault_of(request.param)) and not os.environ.get("CI"):
        pytest.skip(f"{request.param} {fault}")
    monkeypatch.setattr(proof, "MECHANISMS", (request.param,))
    return request.param
