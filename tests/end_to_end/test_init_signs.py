"""The inputs that --init drafts have both signs, wherever the kernel can take them."""

import tomllib

import pytest
from outcomes import verified


def kernel(name, value, element="float"):
    return f"""kernel void {name}(global const {element}* a, global const {element}* b, global float* out) {{
      const int i = get_global_id(0); out[i] = {value}; }}\n"""


def drafted(bench, source):
    """Returns the flag that runs the draft at a small size, and the inputs that have negative values."""
    (bench.folder / "k.cl").write_text(source)
    run = bench("--init=k.cl")
    assert run.returncode == 0, run.stderr
    buffers = tomllib.loads((bench.folder / "k.toml").read_text())["buffers"]
    signed = [name for name in "ab" if buffers[name]["fill"]["random"][0] < 0]
    return ("--experiment=k.toml", "--set=N=1024"), "".join(signed)


@pytest.mark.parametrize(
    ("element", "value"), [("float", "a[i] >= 0 ? a[i] : 0.1f * (exp(a[i]) - 1)"), ("int", "abs(a[i])")]
)
def test_a_plain_copy_does_not_pass_for_a_function_of_the_sign(bench, element, value):
    flags, _ = drafted(bench, kernel("right", value, element) + kernel("copy", "a[i]", element))
    run, rows = bench.measure(*flags)
    assert run.returncode == 1
    assert (rows["k/right"]["status"], rows["k/copy"]["status"]) == ("measured", "failed")


@pytest.mark.parametrize(
    ("element", "value", "signed"),
    [
        ("float", "sqrt(a[i]) * b[i]", "b"),
        ("float", "log(a[i]) + pow(b[i], 2.2f)", ""),
        ("float", "sqrt(a[i] * a[i] + b[i] * b[i])", "ab"),
        ("float", "b[(int)(a[i] * 16)]", "b"),
        ("int", "b[a[i]]", "b"),
    ],
)
def test_only_inputs_that_cannot_be_negative_stay_positive(bench, element, value, signed):
    flags, found = drafted(bench, kernel("one", value, element) + kernel("two", value, element))
    assert found == signed
    verified(bench, *flags)


def test_an_index_of_any_rival_stays_positive(bench):
    assert drafted(bench, kernel("one", "a[i] + b[i]", "int") + kernel("two", "b[a[i]]", "int"))[1] == "b"


def test_a_kernel_that_fails_on_the_guessed_sizes_still_gets_a_draft(bench):
    assert drafted(bench, kernel("one", "a[i]; out[i + 1] = b[i]"))[1] == "ab"
