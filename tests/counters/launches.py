"""The launches that are counted both on hardware and in the model."""

import re
from pathlib import Path

KERNELS = Path(__file__).with_name("kernels.cl")
FLOATS = 65536  # in each of the two buffers

_ONE_LINERS = re.findall(r"^(?:COPY|THROUGH_LOCAL)\((\w+)", KERNELS.read_text(), re.MULTILINE)
_BRANCHES = ["every_third_lane", "branch_in_loop", "uneven_loops", "local_vector_4_few_lanes"]

# A name, and its kernel, global size and group.
LAUNCHES = {
    "transpose_16x16": ("transpose", [256, 256], [16, 16]),
    "transpose_4x64": ("transpose", [256, 256], [4, 64]),
    "transpose_tile": ("transpose_tile", [256, 256], [32, 32]),
    "cube": ("cube", [12, 12, 12], [4, 3, 6]),
    **{name: (name, [4096], [64]) for name in [*_ONE_LINERS, *_BRANCHES, "merged_by_the_compiler"]},
    "partial_warps": ("partial_warps", [4000], [50]),
}
