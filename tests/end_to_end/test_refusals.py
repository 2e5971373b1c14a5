import os
import resource

import pytest
from experiments import OUT, variant, write, writer


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--device=nonesuch", "matches no device"),
        ("--device=", "needs a value"),
        ("--sise=64", "--sise=64"),
        ("--benchmark_filtre=x", "--benchmark_filtre"),
        ("--size=64x", "--size=64x is not valid"),
        ("--size=0", "--size=0 is not valid"),
        ("--size=-4", "--size=-4 is not valid"),
        ("--size=99999999999999999999999", "is not valid"),
        ("--size=1000000x1000000", "of device memory"),
        ("--size=1073741824", "too large"),
        ("--group=16", "XxY"),
        ("--group=4096x4096", "the device allows"),
        ("--filter_size=4", "odd"),
        ("--filter_size=33", "to 31"),
        ("--radius=65", "to 64"),
        ("--radius=1,2", "L,R,U,D"),
        ("--tensor=6x7", "N from 2 to 5"),
        ("--tensor=2x129", "M from 1 to 128"),
        ("--batch=0", "--batch=0"),
        ("--case_timeout=nan", "--case_timeout is not a number"),
        ("--tune_budget=-1", "--tune_budget"),
        ("--cache=hot", "--cache"),
        ("--benchmark_filter=Nonesuch", "matches no case"),
        ("--benchmark_filter=(", "not a regular expression"),
        ("--benchmark_format=xml", "--benchmark_format"),
        ("--benchmark_time_unit=days", "--benchmark_time_unit"),
        ("--benchmark_repetitions=0", "--benchmark_repetitions"),
        ("--benchmark_min_time=soon", "--benchmark_min_time"),
        ("--benchmark_out=missing/out.json", "cannot write missing/out.json"),
        ("--tuning_file=damaged.json", "cannot use the tuning file damaged.json"),
        ("--tuning_file=./kept.json", "would overwrite ./kept.json"),
        ("--experiment=kept.json", "would overwrite kept.json"),
        ("--kernel_dir=.", "holds none of the kernels"),
    ],
)
def test_a_refusal_names_its_cause_and_keeps_the_output_file(bench, flag, cause):
    kept = bench.folder / "kept.json"
    kept.write_text("earlier results")
    (bench.folder / "damaged.json").write_text("{")
    run = bench("--benchmark_out=kept.json", flag, full_size=True)
    assert (run.returncode, run.stdout) == (2, "")
    assert cause in run.stderr
    assert kept.read_text() == "earlier results"


@pytest.mark.parametrize(
    "name", ["mine.cl", "near.h", "inc/far.h", "named.h", "in.bin", "right.bin", "link", "hard"]
)
def test_no_output_overwrites_an_input(bench, name):
    (bench.folder / "inc").mkdir()
    files = {"near.h": "#include <far.h>\n", "inc/far.h": "// far\n", "named.h": "// named\n"}
    for file, text in (files | dict.fromkeys(["in.bin", "right.bin"], "data" * 64)).items():
        (bench.folder / file).write_text(text)
    (bench.folder / "link").symlink_to("in.bin")
    os.link(bench.folder / "near.h", bench.folder / "hard")
    source = '#include "near.h"\n#define HEADER "named.h"\n#include HEADER\n' + writer("one", "")
    out = OUT.replace("output", 'fill = { file = "in.bin" }, expect = "right.bin", output')
    flag = write(bench, source, 'options = "-Iinc"\n[buffers]', out, variant("one"))
    before = (bench.folder / name).read_bytes()
    for outputs in ([f"--benchmark_out={name}"], ["--explain", f"--explain_out=./{name}"]):
        run = bench(flag, *outputs)
        assert run.returncode == 2
        assert "would overwrite" in run.stderr
        assert (bench.folder / name).read_bytes() == before


def test_no_output_overwrites_an_edited_kernel(bench):
    edit = bench.edit_kernel("workloads/transpose.cl", "kernel", "kernel")
    run = bench(edit, "--benchmark_out=kernels/workloads/transpose.cl")
    assert (run.returncode, "would overwrite" in run.stderr) == (2, True)


@pytest.mark.cpu_only
def test_a_home_that_cannot_be_written_is_named(bench):
    flags = ("--quick", "--benchmark_filter=Transpose/tuned")
    run = bench(*flags, env={"POCL_CACHE_DIR": "/proc/cache"})
    assert run.returncode != 0
    assert "cache cannot be written" in run.stderr
    assert "POCL_CACHE_DIR" in run.stderr
    run = bench(*flags, "--tune", env={"XDG_CONFIG_HOME": "/proc/config"})
    assert run.returncode == 2
    assert "cannot write the tuning file /proc/config" in run.stderr


@pytest.mark.cpu_only
def test_a_cache_without_room_is_named(bench):
    run = bench(
        *("--quick", "--size=9", "--benchmark_filter=Transpose/gather"),
        env={"POCL_CACHE_DIR": str(bench.folder / "cache")},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024)),
    )
    assert run.returncode != 0
    assert "cache cannot be written (File too large)" in run.stderr


@pytest.mark.cpu_only
def test_running_out_of_memory_is_named(bench):
    large = OUT.replace("64", '"2^25 - 4096"')
    flag = write(
        bench,
        writer("one", "out[i] = 1;"),
        "[buffers]",
        large.replace("output", "fill = 0, output"),
        variant("one"),
    )
    run = bench(
        flag,
        "--quick",
        full_size=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (500 << 20,) * 2),
    )
    assert "out of memory" in run.stdout + run.stderr


def test_without_a_driver_it_says_what_to_install(bench):
    env = {"OCL_ICD_VENDORS": str(bench.folder), "OCL_ICD_FILENAMES": ""}
    run = bench(env=env)
    assert run.returncode == 2
    assert "pocl-opencl-icd" in run.stderr
    assert "--list_devices" in bench("--help", env=env).stdout
