import os

import pytest

from support.project import Project

os.environ |= {"DO_NOT_TRACK": "1", "DBT_LOG_LEVEL_FILE": "error", "DBT_WRITE_JSON": "false"}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="module")
def module_project(tmp_path_factory):
    """One project for a whole file: a build takes seconds, so cases share one."""
    return Project(tmp_path_factory.mktemp("project"))
