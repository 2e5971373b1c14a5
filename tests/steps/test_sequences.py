"""Every step and pair of steps keeps a kernel's results, and is clean under Oclgrind."""

import pytest
import random_kernels
from stepping import DEVICE, ROOT, check_steps, faults_in

PAIRS = sorted(ROOT.glob("tests/step_pairs/*/pair.toml"))


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair.parent.name)
def test_pairs_of_steps_on_a_slow_kernel(pair):
    output = check_steps("pairs", pair)
    assert faults_in(output) == [] and output.count("\npassed ") >= 3, output


@pytest.mark.parametrize("kind", ["gpu", "cpu"])
@pytest.mark.parametrize(
    "pair", sorted(ROOT.glob("tests/pairs/*/pair.toml")), ids=lambda pair: pair.parent.name
)
def test_some_steps_on_the_kernels_of_the_other_causes(pair, kind):
    # LLVM computes the split ring's index in 4 bits, and Oclgrind does not let such a number wrap round.
    device = "cpu" if pair.parent.name == "ring-buffer" and DEVICE == "oclgrind" else DEVICE
    output = check_steps("sample", pair, kind=kind, device=device)
    assert faults_in(output) == [] and "traced it" in output, output


@pytest.mark.parametrize("first", range(0, 80, 10))
def test_random_kernels(first):
    outputs = {seed: random_kernels.check(seed) for seed in range(first, first + 10)}
    assert {seed: faults for seed, output in outputs.items() if (faults := faults_in(output))} == {}
    assert sum(output.count("\npassed ") for output in outputs.values()) >= 10
