"""The model against an H100's counters, which tests/counters/measure.py read."""

import csv

from launches import FLOATS, KERNELS, LAUNCHES


def test_the_counts_are_the_hardware_s(bench):
    variants = "".join(
        f"""[[variant]]
        name = "{name}"
        kernel = "{kernel}"
        args = ["a", "b"]
        global = {items}
        local = {group}
        """
        for name, (kernel, items, group) in LAUNCHES.items()
    )
    (bench.folder / "kernels.cl").write_text(KERNELS.read_text())
    (bench.folder / "counted.toml").write_text(f"""name = "Counted"
        source = "kernels.cl"
        [buffers]
        a = {{ type = "float", count = {FLOATS}, fill = "random" }}
        b = {{ type = "float", count = {FLOATS}, output = true }}
        {variants}""")
    _, cases = bench.explain("--experiment=counted.toml")

    rows = csv.DictReader(KERNELS.with_name("h100.csv").read_text().splitlines())
    hardware = {row.pop("name"): {key: int(count) for key, count in row.items()} for row in rows}
    assert hardware.keys() == LAUNCHES.keys()
    differences = {
        (name, key): (cases[f"Counted/{name}"]["totals"][key], count)
        for name, counts in hardware.items()
        for key, count in counts.items()
        if cases[f"Counted/{name}"]["totals"][key] != count
    }
    # The one kernel that is there to show where the model stops.
    assert differences.keys() == {
        ("merged_by_the_compiler", f"local_load_{key}") for key in ("requests", "passes")
    }, differences
