import pytest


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
    run = bench("--benchmark_out=kept.json", flag)
    assert (run.returncode, run.stdout) == (2, "")
    assert cause in run.stderr
    assert kept.read_text() == "earlier results"


def test_without_a_driver_it_says_what_to_install(bench):
    env = {"OCL_ICD_VENDORS": str(bench.folder), "OCL_ICD_FILENAMES": ""}
    run = bench(env=env)
    assert run.returncode == 2
    assert "pocl-opencl-icd" in run.stderr
    assert "--list_devices" in bench("--help", env=env).stdout
