import pytest
from sqlalchemy.testing.suite import *  # noqa: F403

# What no requirement of the suite covers, by the start of the test's name.
EXCLUDED = {
    "test_numeric_reflection": "an exact column has no precision or scale",
    "test_truediv_divisor[numeric_38": "a decimal has at most 29 digits",
    "test_truediv_divisor[numeric_many_decimals": "a quotient has 16 fraction digits",
}

# Its foreign key refers to a column that is not unique, so it needs foreign keys to be off.
del UnicodeSchemaTest  # noqa: F821


@pytest.fixture(autouse=True)
def skip_excluded(request):
    parameters = request.node.callspec.params if hasattr(request.node, "callspec") else {}
    if parameters.get("use_schema_fixture") or parameters.get("use_schema"):
        pytest.skip("ATTACH is refused")
    for start, reason in EXCLUDED.items():
        if request.node.name.startswith(start):
            pytest.skip(reason)
