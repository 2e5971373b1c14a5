"""Holds the suite's claims about GPUs against the model, so that they are checked without one."""

from collections import defaultdict
from typing import NamedTuple

import pytest

ACCESSES = {
    "global_load": "sectors",
    "global_store": "sectors",
    "local_load": "passes",
    "local_store": "passes",
}
COUNTS = [f"{access}_{count}" for access, cost in ACCESSES.items() for count in ("requests", cost)]
COUNTS += ["double_instructions", "divisions", "barriers"]
GLOBAL_LOADS = {"global_load_requests", "global_load_sectors"}
LOCAL_STORES = {"local_store_requests", "local_store_passes"}
LOCAL = {"local_load_requests", "local_load_passes", *LOCAL_STORES}


class Run(NamedTuple):
    """One run of --explain, which simulates each case once for all the tests that ask for it."""

    name: str
    flags: tuple[str, ...] = ()


SMALL = "--size=64x32"
EFFECT_RUN = Run("effects", (SMALL,))
BANKS = Run("banks")  # its cases take long, so another worker can have them
TRANSPOSE = Run("transpose", ("--size=256",))  # the smallest at which every step fills a GPU
FILTER_3 = Run("filter_3", (SMALL, "--filter_size=3", "--tensor=2x7", "--batch=64"))
FILTER_5 = Run("filter_5", (SMALL, "--filter_size=5", "--tensor=3x23", "--batch=32"))
BLUR = Run("blur", (SMALL, "--radius=3"))

WANTED: defaultdict[Run, set[str]] = defaultdict(set)
EXPLAINED: dict[Run, dict] = {}


def row(run, fixture, names, *rest):
    """A test's parameters. The first is for the fixture `cases`."""
    full_names = [f"{fixture}/{name}" for name in names]
    WANTED[run].update(full_names)
    mark = pytest.mark.xdist_group(f"explain_{run.name}")
    return pytest.param((run, full_names), *rest, marks=mark, id="-".join([fixture, *names]))


def given(run, fixture, *names):
    return pytest.mark.parametrize("cases", [row(run, fixture, names)], indirect=True)


@pytest.fixture
def cases(request, bench):
    run, names = request.param
    if run not in EXPLAINED:
        wanted = f"--benchmark_filter=^({'|'.join(sorted(WANTED[run]))})(/|$)"
        _, EXPLAINED[run] = bench.explain("--quick", *run.flags, wanted)
    chosen = [
        [case for name, case in EXPLAINED[run].items() if f"{name}/".startswith(f"{own}/")] for own in names
    ]
    assert [len(found) for found in chosen] == [1] * len(names)
    return [found[0] for found in chosen]


def kinds(case):
    return {finding["kind"] for finding in case["findings"]} - {
        "small_job",
        "few_work_items",
    }  # these sizes are small


def per_request(case, access):
    return case["totals"][f"{access}_{ACCESSES[access]}"] / case["totals"][f"{access}_requests"]


# The control, the treatment, and by what factor each count changes, or `...` for a rise. No other may change.
EFFECTS = [
    ("Coalescing", "read/stride:1", "read/stride:8", {"global_load_sectors": 8}),
    ("Coalescing", "write/stride:1", "write/stride:2", {"global_store_sectors": 2}),
    ("Coalescing", "read/stride:1", "read/stride:random", {"global_load_sectors": ...}),
    (
        "Coalescing",
        "width/bytes:16",
        "width/bytes:1",
        {"global_load_requests": 16, "global_store_requests": 16},
    ),
    ("Misalignment", "read/offset:0", "read/offset:4", {"global_load_sectors": 1.25}),
    ("Misalignment", "write/offset:0", "write/offset:4", {"global_store_sectors": 1.25}),
    ("Misalignment", "read/offset:0", "read/offset:32", {}),
    ("BankConflict", "read/stride:1", "read/stride:32", {"local_load_passes": 32}),
    ("BankConflict", "read/stride:1", "read/stride:33", {}),
    ("BankConflict", "read/stride:1", "read/stride:0", {}),
    ("BankConflict", "write/stride:1", "write/stride:2", {"local_store_passes": 2, "local_load_passes": 2}),
    ("BankConflict", "column/layout:padded", "column/layout:plain", {"local_load_passes": 32}),
    ("BankConflict", "column/layout:padded", "column/layout:swizzled", {}),
    ("Arithmetic", "float_literal/steps:1", "double_literal/steps:1", {"double_instructions": ...}),
    ("Arithmetic", "multiply/steps:1", "divide/steps:1", {"divisions": ...}),
    ("Arithmetic", "add/steps:1", "multiply_add/steps:1", {}),
    ("Intensity", "fma/steps:1", "fma/steps:4", {}),
    ("PitchAliasing", "column/pitch:4097", "column/pitch:4096", {}),
    ("Occupancy", "reserved/kib:0", "reserved/kib:47", {}),
    ("Occupancy", "total/items:1024", "total/items:256", {}),
    ("Occupancy", "group/items:256", "group/items:32", {}),
    ("RegisterReuse", "fixed_index/outputs:16", "fixed_index/outputs:1", dict.fromkeys(GLOBAL_LOADS, 16)),
    ("RegisterReuse", "fixed_index/outputs:16", "run_time_index/outputs:16", {}),
    (
        "AsyncCopy",
        "single_buffer/row:1024",
        "single_buffer/row:16",
        dict.fromkeys(["global_load_requests", *LOCAL_STORES], 2),
    ),
    ("AsyncCopy", "single_buffer/row:1024", "double_buffer/row:1024", {}),
    ("AsyncCopy", "single_buffer/row:1024", "loop/row:1024", {"barriers": 2}),
    (
        "HaloDivergence",
        "cooperative/radius:3",
        "edge_loops/radius:3",
        dict.fromkeys(GLOBAL_LOADS | LOCAL_STORES, ...),
    ),
    ("HaloDivergence", "branch_by_warp/ways:4", "branch_by_lane/ways:4", {}),
]


@pytest.mark.parametrize(
    ("cases", "claims"),
    [
        row(BANKS if fixture == "BankConflict" else EFFECT_RUN, fixture, pair, claims)
        for fixture, *pair, claims in EFFECTS
    ],
    indirect=["cases"],
)
def test_an_effect_changes_what_it_claims_and_nothing_else(cases, claims):
    before, after = (case["totals"] for case in cases)
    assert before["global_store_requests"] > 0
    for count in COUNTS:
        if claims.get(count) is ...:
            assert after[count] > before[count], count
        else:
            assert after[count] == claims.get(count, 1) * before[count], count


@given(EFFECT_RUN, "HaloDivergence", "branch_by_warp/ways:4", "branch_by_lane/ways:4")
def test_a_branch_by_lane_idles_the_lanes_and_one_by_warp_does_not(cases):
    by_warp, by_lane = cases
    assert by_warp["totals"]["active_lanes"] == 1
    assert by_lane["totals"]["active_lanes"] == pytest.approx(1 / 4, abs=0.02)


@given(EFFECT_RUN, "LocalStaging", "global/reuse:16", "local/reuse:16")
def test_staging_moves_the_repeated_reads_to_local_memory(cases):
    direct, staged = cases
    assert direct["totals"]["global_load_requests"] == staged["totals"]["local_load_requests"]
    assert direct["totals"]["loads_per_output"] == 16
    assert staged["totals"]["loads_per_output"] == pytest.approx((256 + 15) / 256)
    assert per_request(staged, "local_load") == 1


@given(
    TRANSPOSE, "Transpose", "naive/size:256x256/group:32x32", "gather", "tiled", "padded", "several", "tuned"
)
def test_the_steps_of_the_transpose(cases):
    naive, gather, tiled, padded, several, tuned = cases
    assert (per_request(naive, "global_load"), per_request(naive, "global_store")) == (4, 32)
    assert (per_request(gather, "global_load"), per_request(gather, "global_store")) == (32, 4)
    assert kinds(naive) == {"uncoalesced"}
    assert kinds(tiled) == {"bank_conflict"} and per_request(tiled, "local_load") == 32
    assert kinds(padded) == kinds(several) == set()
    assert 4 * several["kernels"][0]["work_items"] == padded["kernels"][0]["work_items"]
    assert "uncoalesced" not in kinds(tuned)


# A step, the one after it, and the finding that it removes.
REMOVALS = [
    ("Convolution", "double_literals", "float_literals", "double_precision", FILTER_3),
    ("Convolution", "naive", "blocked", "repeated_loads", FILTER_5),
    ("BoxBlur", "edge_loops/type:u8", "cooperative/type:u8", "divergence", BLUR),
    ("BoxBlur", "blocked/type:f32", "interleaved/type:f32", "uncoalesced", BLUR),
    ("TensorError", "fixed_sizes", "interleaved", "uncoalesced", FILTER_3),
]


@pytest.mark.parametrize(
    ("cases", "kind"),
    [row(run, fixture, pair, kind) for fixture, *pair, kind, run in REMOVALS],
    indirect=["cases"],
)
def test_a_step_removes_what_it_says(cases, kind):
    slow, fixed = cases
    assert kind in kinds(slow)
    assert kind not in kinds(fixed)


@given(BLUR, "BoxBlur", "cooperative/type:u8", "padded/type:u8", "widened/type:u8")
def test_the_8_bit_tiles_have_no_bank_conflict_for_padding_to_fix(cases):
    for case in cases:
        assert per_request(case, "local_load") == 1


# A step, the one after it, and the count that it cuts to at most this share.
SAVINGS = [
    ("BoxBlur", "divide_each/type:u8", "divide_once/type:u8", "divisions", 0.1),
    ("Convolution", "naive", "tile_switch", "global_load_requests", 0.25),
    ("Convolution", "naive", "separable", "global_load_requests", 0.5),
    ("Convolution", "naive", "scanline", "global_load_requests", 0.25),
    ("Convolution", "naive", "tuned", "global_load_requests", 0.1),
    ("BoxBlur", "blocked/type:f32", "separable/type:f32", "global_load_requests", 0.5),
    ("BoxBlur", "naive/type:f32", "scanline/type:f32", "global_load_requests", 0.25),
    ("BoxBlur", "naive/type:u8", "tuned/type:u8", "global_load_requests", 0.1),
    ("TensorError", "interleaved", "hoisted", "global_load_requests", 0.9),
    ("TensorError", "group_each", "register_tiles", "local_load_requests", 0.9),
]


@pytest.mark.parametrize(
    ("cases", "count", "share"),
    [
        row(BLUR if fixture == "BoxBlur" else FILTER_5, fixture, pair, count, share)
        for fixture, *pair, count, share in SAVINGS
    ],
    indirect=["cases"],
)
def test_a_step_saves_the_accesses_that_it_says(cases, count, share):
    slow, fixed = (case["totals"][count] for case in cases)
    assert 0 < fixed <= share * slow
