"""Code that several test modules share."""

import pytest

pytest.register_assert_rewrite(
    f"{__name__}.assertions", f"{__name__}.execution", f"{__name__}.oracle"
)
