"""Prints h100.csv: the counts of kernels.cl on an NVIDIA GPU. Needs nvcc and Nsight Compute."""

import csv
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from launches import FLOATS, KERNELS, LAUNCHES

METRICS = {
    "global_load_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    "global_load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "global_store_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    "global_store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "local_load_requests": "smsp__inst_executed_op_shared_ld.sum",
    "local_load_passes": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    "local_store_requests": "smsp__inst_executed_op_shared_st.sum",
    "local_store_passes": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
}
CUDA_WORDS = {"kernel": "__global__", "global": "", "local": "__shared__", "uchar": "unsigned char"}
PRELUDE = """
#define SIDE(of, d) ((d) == 0 ? of.x : (d) == 1 ? of.y : of.z)
#define get_local_id(d) SIDE(threadIdx, d)
#define get_group_id(d) SIDE(blockIdx, d)
#define get_global_id(d) (get_group_id(d) * SIDE(blockDim, d) + get_local_id(d))
#define barrier(fence) __syncthreads()
"""


def cuda_program() -> str:
    kernels = re.sub(r"\w+", lambda word: CUDA_WORDS.get(word[0], word[0]), KERNELS.read_text())
    main = ["float *a, *b;", *(f"cudaMalloc(&{name}, 4 * {FLOATS});" for name in "ab")]
    for kernel, items, group in LAUNCHES.values():
        grid = ", ".join(str(side // step) for side, step in zip(items, group, strict=True))
        main.append(f"{kernel}<<<dim3({grid}), dim3({', '.join(map(str, group))})>>>(a, b);")
    return "\n".join([PRELUDE, kernels, "int main() {", *main, "return cudaDeviceSynchronize(); }"])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernels.cu").write_text(cuda_program())
        subprocess.run(["nvcc", "-arch=native", "kernels.cu", "-o", "kernels"], cwd=folder, check=True)
        flags = ["--csv", "--page=raw", "--clock-control=none", "--metrics=" + ",".join(METRICS.values())]
        report = subprocess.check_output(["ncu", *flags, "./kernels"], cwd=folder, text=True)
    _units, *rows = csv.DictReader(line for line in report.splitlines() if line.startswith('"'))
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["name", *METRICS])
    for name, row in zip(LAUNCHES, rows, strict=True):
        table.writerow([name, *(row[metric].replace(",", "") for metric in METRICS.values())])


if __name__ == "__main__":
    main()
