import pytest
from program import DEVICE, Bench


def pytest_collection_modifyitems(items):
    for item in items:
        if DEVICE and item.get_closest_marker("cpu_only"):
            item.add_marker(
                pytest.mark.skip(reason="it hangs, crashes or fakes faults on purpose, or needs the CPU")
            )


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)
