import gc

import pytest
from made_up import new, old

# Matplotlib and SciPy make so many objects that collecting at the default rate slows the tests.
gc.set_threshold(200_000)


@pytest.fixture(params=[old, new], ids=["old", "new"])
def rows(request):
    """Makes the test run on rows of each format."""
    return request.param
