"""Fixtures that every integration test can use."""

import pytest

pytest.register_assert_rewrite("harness")

from harness import COMPILERS, Workspace, need  # noqa: E402
from made_up_stacks import build_modules  # noqa: E402


@pytest.fixture
def work(tmp_path):
    """An empty directory of the test's own."""
    return Workspace(tmp_path)


@pytest.fixture(scope="module")
def module_work(tmp_path_factory):
    """A directory for what the tests of one file build once and share."""
    return Workspace(tmp_path_factory.mktemp("module"))


@pytest.fixture(scope="module")
def modules(module_work):
    """The program and the library of made_up_stacks.py."""
    build_modules(module_work)
    return module_work


@pytest.fixture(params=COMPILERS)
def cc(request):
    """Runs the test once with each compiler."""
    need(request.param)
    return request.param
