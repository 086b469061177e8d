import pytest

pytest.register_assert_rewrite("server_callers")
