"""--capture, where the program's OpenCL loader has no layers."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from capturing import OPENCV, capture
from program import BUILD, HAS_SIMULATOR


def without_layers(bench):
    """The environment in which the first loader on the path has none."""
    found = subprocess.run(["ldd", BUILD / "bench"], capture_output=True, text=True).stdout
    loader = Path(next(line for line in found.splitlines() if "libOpenCL" in line).split()[2]).read_bytes()
    for name in ("libOpenCL.so", "libOpenCL.so.1"):
        (bench.folder / name).write_bytes(loader.replace(b"OPENCL_LAYERS", b"OPENCL_UNUSED"))
    path = os.pathsep.join(filter(None, [str(bench.folder), os.environ.get("LD_LIBRARY_PATH")]))
    return {"LD_LIBRARY_PATH": path}


def test_a_loader_without_layers_is_passed_over(bench):
    env = {**OPENCV, **without_layers(bench)}
    _, kernels = capture(bench, [BUILD / "tests/opencv_filters"], "--capture_filter=^$", env=env)
    assert len(kernels) >= 4


LIST_PLATFORMS = """
import ctypes
loader = ctypes.CDLL("libOpenCL.so.1")
platforms, name = (ctypes.c_void_p * 8)(), ctypes.create_string_buffer(256)
loader.clGetPlatformIDs(8, platforms, None)
for platform in filter(None, platforms):
    loader.clGetPlatformInfo(ctypes.c_void_p(platform), 0x0902, ctypes.c_size_t(256), name, None)
    print(name.value.decode())
"""
WITH_ITS_OWN_LOADER = "import pyopencl; print(pyopencl.get_platforms()[0].name)"


@pytest.mark.parametrize("program", [LIST_PLATFORMS, WITH_ITS_OWN_LOADER], ids=["system", "own"])
def test_the_loader_that_is_put_in_keeps_the_platforms_and_their_order(bench, program):
    command, env = [sys.executable, "-c", program], without_layers(bench)
    alone = subprocess.run(command, env={**os.environ, **env}, capture_output=True, text=True)
    assert capture(bench, command, env=env)[0].stdout == alone.stdout != ""


@pytest.mark.cpu_only
@pytest.mark.skipif(not HAS_SIMULATOR, reason="Oclgrind is the second driver")
def test_drivers_that_only_the_environment_names_are_kept(bench):
    second = str(next(Path("/usr/lib").glob("**/liboclgrind-rt-icd.so")))
    env = {**without_layers(bench), "OCL_ICD_FILENAMES": f"{second}:libpocl.so.2"}
    run, _ = capture(bench, [sys.executable, "-c", LIST_PLATFORMS], env=env)
    # ocl-icd alone would put Oclgrind first, since it claims a GPU.
    assert run.stdout.splitlines() == ["Portable Computing Language", "Oclgrind"]
