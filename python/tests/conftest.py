import os

import dimexpr
import pytest
from hypothesis import HealthCheck, Phase, settings

settings.register_profile(
    "dimexpr",
    max_examples=int(os.environ.get("DX_TEST_COUNT", "100")),
    derandomize="DX_TEST_COUNT" not in os.environ,
    database=None,
    deadline=None,
    phases=[Phase.generate, Phase.shrink],
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("dimexpr")


@pytest.fixture
def scope():
    return dimexpr.Scope()


@pytest.fixture
def n(scope):
    return scope.symbol("n")
