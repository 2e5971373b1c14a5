"""What all of pytest's tests share."""

import os
import re
from collections.abc import Generator

import pytest


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "full: packaging, the tutorial or a browser, left to tools/test --full"
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport() -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """In CI, a test that skips because Oclgrind or libclang is missing fails."""
    report = yield
    if os.environ.get("CI") and report.skipped and isinstance(report.longrepr, tuple):
        reason = report.longrepr[-1]
        if re.search("Oclgrind|libclang", reason):
            report.outcome, report.longrepr = "failed", f"CI must run this test. {reason}"
    return report
