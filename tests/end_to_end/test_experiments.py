import csv
import json
import re
import shutil
import struct

import pytest
from experiments import OUT, variant, write, writer
from program import DEVICE, EMPTY_LAUNCH_MS, made_up_times

FORMATS = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "long": "q"}
FORMATS |= {"ulong": "Q", "half": "e", "float": "f", "double": "d"}
SIDE = 2048 if DEVICE else 128  # the examples are sized for a GPU


@pytest.mark.parametrize(
    ("example", "verdict", "useful_bytes"),
    [
        ("blur", "MyBlur/compare/blur_tiled/TILE:16", 4 * ((SIDE + 2) ** 2 + SIDE**2)),
        ("sum", "Sum/compare/two_passes", 4 * (SIDE**2 + 2)),
        ("decay", "Decay/compare/native/N:65536", 4 * 3 * 65536),
        ("heat", "Heat/compare/by_columns", 8 * (SIDE // 2) ** 2 * 4),
    ],
)
def test_an_example_gives_a_verdict(bench, example, verdict, useful_bytes):
    file = shutil.copytree(bench.root / "examples" / example, bench.folder / example) / f"{example}.toml"
    text = file.read_text().replace("2048", str(SIDE)).replace("4194304", str(SIDE**2))
    file.write_text(text.replace("= 1024\n", f"= {SIDE // 2}\n") if example == "heat" else text)
    run, rows = bench.measure(f"--experiment={file}", real_time=example != "heat")  # it takes longest
    assert run.returncode == 0, run.stderr
    assert {row["status"] for row in rows.values()} == {"measured"}
    assert run.stdout.endswith("--check has more to find.\n")
    row = rows[verdict]
    assert row["ratio_low"] <= row["ratio"] <= row["ratio_high"]
    assert row["GBps"] * row["real_time"] * 1e3 == pytest.approx(useful_bytes)
    assert str(bench.folder) not in (bench.folder / "out.json").read_text()


@pytest.mark.parametrize("example", ["blur", "sum", "decay", "heat"])
def test_an_example_is_clean(bench, example):
    checked = bench(f"--experiment={bench.root}/examples/{example}/{example}.toml", "--check")
    assert checked.returncode == 0, checked.stdout
    assert "0 faulty, 0 skipped\nThat is with [check]'s " in checked.stdout


@pytest.mark.parametrize(
    ("first", "second", "verdict"), [("light", "heavy", "slower"), ("heavy", "light", "faster")]
)
def test_a_verdict_says_which_way_round_it_is(bench, first, second, verdict):
    source = writer("light", "out[i] = i;") + writer("heavy", "out[i] = i;")
    flag = write(bench, source, "[buffers]", OUT, variant(first), variant(second))
    run, rows = bench.measure(flag, env=made_up_times({"kernel=heavy": 3}))
    row = rows[f"Mine/compare/{second}"]
    assert (row["verdict"], row["control"], row["treatment"]) == (verdict, f"Mine/{first}", f"Mine/{second}")
    assert row["label"].startswith(f"{verdict}; {second} vs {first}")
    assert row["ratio_low"] > 2 if verdict == "slower" else row["ratio_high"] < 0.5
    assert rows["Mine/heavy"]["real_time"] > 2 * rows["Mine/light"]["real_time"]
    assert re.search(rf"{second} vs {first}: [\d.]+\N{{MULTIPLICATION SIGN}} {verdict} \[", run.stdout)


def test_headers_and_a_kernel_without_parameters_build_and_an_edit_is_seen(bench):
    (bench.folder / "inc").mkdir()
    (bench.folder / "outer.h").write_text('#include "inner.h"\nkernel void idle(void) {}\n')
    source = '#include "outer.h"\n' + writer("one", "out[i] = 1;") + writer("two", "out[i] = VALUE;")
    launches = (variant("idle", "", "global = 1") + variant("two")).replace("variant", "variant.launch")
    flag = write(bench, source, 'options = "-I inc"\n[buffers]', OUT, variant("one"), "[[variant]]", launches)
    for value, code in ((1, 0), (2, 1)):
        (bench.folder / "inc/inner.h").write_text(f"#define VALUE {value}\n")
        run, _ = bench.measure(flag)
        assert run.returncode == code, run.stderr


def test_a_variant_counts_the_buffers_that_it_is_given(bench):
    source = """kernel void wide(global const float4* all, global float* out) {
            out[get_global_id(0)] = all[0].w; }
        kernel void narrow(global const float* w, global float* out) { out[get_global_id(0)] = w[0]; }"""
    inputs = 'all = { type = "float", count = 256, fill = 1 }\nw = { type = "float", count = 64, fill = 1 }'
    launches = variant("wide", '"all", "out"'), variant("narrow", '"w", "out"')
    _, rows = bench.measure(write(bench, source, "[buffers]", inputs, OUT, *launches))
    moved = [round(row["GBps"] * row["real_time"] * 1e3) for row in rows.values()]
    assert moved == [4 * (256 + 64), 4 * (64 + 64), 4 * (64 + 64)]


def test_a_row_above_the_limit_points_to_what_the_file_overstates(bench):
    head = 'bytes = "B"\nflops = "F"\n[params]\nB = [256, 1e12]\nF = [0, 1e13]\n[buffers]'
    flag = write(bench, writer("one", "out[i] = i;"), head, OUT, variant("one"))
    _, rows = bench.measure(flag, env=made_up_times())
    for row in rows.values():
        overstated = (row["params"]["B"] > 256, row["params"]["F"] > 0)
        assert ("`bytes` probably" in row["label"], "`flops` probably" in row["label"]) == overstated
        assert (row["bound"] == "impossible") == any(overstated)


@pytest.mark.parametrize(("empty_launches", "is_short"), [(2, True), (4, False)])
def test_many_short_launches_are_launch_bound(bench, empty_launches, is_short):
    launches = variant("one").replace("variant", "variant.launch") * 64
    flag = write(bench, writer("one", "out[i] = i;"), "[buffers]", OUT, "[[variant]]", launches)
    _, rows = bench.measure(flag, env=made_up_times({"kernel=one": empty_launches * EMPTY_LAUNCH_MS}))
    assert (rows["Mine/one"]["bound"] == "launch-bound") == is_short


def test_a_variant_that_needs_a_missing_extension_is_skipped_and_a_mistake_is_not(bench):
    optional = "#ifdef USE\n#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n{}#endif\n"
    tables = ("[buffers]", OUT, variant("one"), variant("two", more='global = 64\noptions = "-DUSE"'))
    source = writer("one", "out[i] = 1;") + optional.format(
        writer("two", "out[i] = sub_group_reduce_max(1);")
    )
    run, rows = bench.measure(write(bench, source, *tables))
    assert (run.returncode, rows["Mine/one"]["status"]) == (0, "measured")
    assert rows["Mine/two"]["status"] == "measured" or "lacks cl_khr_subgroups" in rows["Mine/two"]["reason"]
    run = bench(write(bench, source.replace("sub_group_reduce_max(1)", "misspelt"), *tables))
    assert run.returncode == 2
    assert "mine.cl:4:" in run.stderr


def test_a_kernels_printf_goes_to_stderr(bench):
    source = writer("one", 'out[i] = 1; if (i == 0) printf("from the kernel\\n");')
    run = bench(write(bench, source, "[buffers]", OUT, variant("one")), "--quick", "--benchmark_format=json")
    assert json.loads(run.stdout)["benchmarks"][0]["status"] == "measured"
    assert "from the kernel" in run.stderr


def test_every_type_and_fill_holds_what_the_file_says(bench):
    buffers, launches, source = ["[buffers]"], [], ""
    for name, code in FORMATS.items():
        (bench.folder / f"{name}.in").write_bytes(struct.pack(f"4{code}", 1, 0, 0, 20))
        (bench.folder / f"{name}.out").write_bytes(struct.pack(f"4{code}", 16, 17, 19, 41))
        fills = {"a": "3", "b": "{ counting = [5, 2] }", "c": f'{{ file = "{name}.in" }}'}
        fills |= {"r": "{ random = [8, 12] }"}
        common = f'type = "{name}", count = 4'
        buffers += [f"{key}_{name} = {{ {common}, fill = {fill} }}" for key, fill in fills.items()]
        buffers.append(f'o_{name} = {{ {common}, output = true, expect = "{name}.out", tolerance = 0 }}')
        at, store = "{}[i]", "o[i] = sum"
        if name == "half":
            at, store = "vload_half(i, {})", "vstore_half(sum, i, o)"
        a, b, c, r = map(at.format, "abcr")
        pointers = ", ".join(f"global {name}* {key}" for key in "abcro")
        source += f"""typedef {"float" if name == "half" else name} {name}_number;
            kernel void k_{name}({pointers}, {name}_number seven) {{
              const int i = get_global_id(0);
              const float sum = {a} + {b} + {c} + seven + ({r} < 8 || {r} > 12);
              {store};
            }}\n"""
        args = ", ".join(f'"{key}_{name}"' for key in "abcro")
        launches.append(variant(f"k_{name}", f"{args}, 7", "global = 4").replace("variant", "variant.launch"))
    run = bench(write(bench, source, *buffers, "[[variant]]", *launches), "--check")
    assert (run.returncode, run.stdout.splitlines()[0]) == (0, "clean    Mine/k_char")

    (bench.folder / "half.out").write_bytes(struct.pack("4e", 16, 17, -0.333251953125, 41))
    run = bench("--experiment=mine.toml", "--check")
    assert run.returncode == 1
    assert (
        "1 of 4 elements of o_half differ; the first, o_half[2] is 19, expected -0.333251953125" in run.stdout
    )


def test_a_buffer_updated_in_place_is_restored_before_every_launch(bench):
    # On values that an earlier launch left, this never ends.
    body = "while (((volatile global float*)out)[i] != i) {} out[i] += 1;"
    flag = write(
        bench,
        writer("one", body) + writer("two", body),
        "[buffers]",
        OUT.replace("output", 'fill = "counting", output'),
        variant("one"),
        variant("two"),
    )
    run, rows = bench.measure(flag, "--launch_timeout=20")
    assert run.returncode == 0
    assert rows["Mine/compare/two"]["iterations"] >= 10


def test_a_lone_variant_is_unverified_and_a_refused_point_is_skipped(bench):
    source = "kernel void cube(global float* out, local float* spare) { out[0] = 1; }"
    launch = variant("cube", '"out", { local_bytes = "B" }', 'global = [2, 2, 2]\nlocal = ["G", "G", "G"]')
    flag = write(bench, source, "[params]\nG = [2, 64]\nB = [4, 1e9]\n[buffers]", OUT, launch)
    run, rows = bench.measure(flag)
    assert run.returncode == 0
    timed = rows["Mine/cube/G:2/B:4"]
    assert "unverified" in timed["label"]
    assert "unverified" in run.stdout
    assert "max_error" not in timed
    assert "refuses groups of 64x64x64" in str(rows["Mine/cube/G:64/B:4"])
    assert "local memory" in str(rows["Mine/cube/G:2/B:1000000000"])


@pytest.mark.parametrize(
    ("element", "control", "other", "tolerance", "report"),
    [
        ("float", "100", "100.0005f", "", None),
        (
            "float",
            "100",
            "100.01f",
            "",
            "64 of 64 elements of out differ; the first, out[0] is 100.01 here and 100 in one",
        ),
        ("float", "100", "100.01f", "tolerance = { relative = 1e-3 }", None),
        ("float", "i ? 1 : 1e30f", "i ? 2 : 1e30f", "", "63 of 64"),
        ("float", "i ? 1 : INFINITY", "i ? 1.000001f : INFINITY", "", None),
        ("float", "INFINITY", "1", "", "is 1 here and inf in one"),
        ("float", "i < 60 ? 1 : out[i]", "1", "", "4 of 64 elements of out are unwritten or NaN"),
        ("int", "i < 60 ? 1 : out[i]", "1", "", "in the control, Mine/one: two runs disagree"),
        ("int", "-1", "1", "tolerance = 2", None),
        ("int", "INT_MIN", "INT_MAX", "tolerance = 2", "64 of 64"),
        ("long", "LONG_MAX", "LONG_MAX - 1", "", "64 of 64"),
    ],
)
def test_what_counts_as_a_match(bench, element, control, other, tolerance, report):
    source = writer("one", f"out[i] = {control};", element) + writer("two", f"out[i] = {other};", element)
    tables = (tolerance, "[buffers]", OUT.replace("float", element), variant("one"), variant("two"))
    run = bench(write(bench, source, *tables), "--check", "--benchmark_filter=Mine/two")
    assert run.returncode == (1 if report else 0)
    assert (report or "1 clean") in run.stdout


def test_tuning_finds_the_fast_value_and_a_later_run_shows_it(bench):
    body = "out[i] = SPIN > 0 ? i : 0;"
    tables = ("[defines]\nSPIN = [200000, 1]\nN = [64, 128]\n[buffers]", OUT.replace("64", '"N"'))
    launches = (variant(name, more='global = "N"') for name in ("one", "two"))
    flag = write(bench, writer("one", body) + writer("two", body), *tables, *launches)
    _, rows = bench.measure(
        flag, "--tune", "--benchmark_filter=N:64", env=made_up_times({"-DSPIN=200000": 5})
    )
    assert list(rows) == ["Mine/one/N:64", "Mine/two/N:64", "Mine/compare/two/N:64"]
    assert "SPIN=1 (tuned in this run)" in rows["Mine/two/N:64"]["label"]
    later = bench(flag, "--benchmark_list_tests").stdout
    assert "Mine/two/SPIN:1/N:64/" in later
    assert "Mine/two/N:64/" in later
    assert "Mine/two/N:128/" not in later
    (bench.folder / "mine.cl").write_text(writer("one", "out[i] = i;") + writer("two", "out[i] = i;"))
    assert "Mine/two/N:64/" not in bench(flag, "--benchmark_list_tests").stdout, "another source's winner"


def test_tuning_runs_at_the_same_time_lose_nothing(bench):
    sweep = f"[defines]\nWAY = [1, 2]\n[params]\nPART = {list(range(12))}\n[buffers]"
    flag = write(
        bench,
        writer("one", "out[i] = i;") + writer("two", "out[i] = i;"),
        sweep,
        OUT,
        variant("one"),
        variant("two"),
    )
    flags = (flag, "--quick", "--tune", "--tune_budget=0.001", "--tuning_file=shared.json")
    runs = [
        bench.start(
            *flags,
            f"--benchmark_filter=Mine/{name}",
            env={"POCL_CACHE_DIR": str(bench.build / "pocl" / name)},
        )
        for name in ("one", "two")
    ]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    (drivers,) = bench.json("shared.json")["winners"].values()
    assert [len(cases) for cases in drivers.values()] == [24]


def test_files_from_windows_in_a_folder_with_spaces_and_accents(bench):
    folder = bench.folder / "mes données" / "noyaux à moi"
    folder.mkdir(parents=True)
    files = {
        "../expérience 1.toml": "name = 'Été'\nsource = 'noyaux à moi\\flou é.cl'\n[buffers]\n"
        + f"{OUT}\n{variant('one')}",
        "flou é.cl": '#include "aide é.h"\n' + writer("one", "put(out, i);"),
        "aide é.h": "// é\ninline void put(global float* to, int i) {\n  to[i + 1] = 1;\n}\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    flag = "--experiment=mes données/expérience 1.toml"
    checked = bench(flag, "--check")
    assert "aide é.h:3: out of bounds" in checked.stdout
    assert "3 |   to[i + 1] = 1;\n" in checked.stdout

    (folder / "aide é.h").write_text("#define put(to, i) to[i] = 1\n", encoding="utf-8-sig", newline="\r\n")
    run, rows = bench.measure(flag)
    assert (run.returncode, list(rows)) == (0, ["Été/one"])


def test_a_stored_error_is_text_and_has_no_local_path(bench):
    header = bench.folder / "a folder" / "broken.h"
    header.parent.mkdir()
    header.write_text("misspelt;")
    source = f'#if BROKEN\n#include "{header}"\nint x = nonesuch;\n#endif\n' + writer("one", "out[i] = 1;")
    flag = write(bench, source, "[defines]\nBROKEN = [0, 1]\n[buffers]", OUT, variant("one"), file="=1+1.cl")
    run = bench(flag, "--quick", "--benchmark_out=out.csv", "--benchmark_out_format=csv")
    assert run.returncode == 1
    with (bench.folder / "out.csv").open() as file:
        message = list(csv.DictReader(file))[1]["error_message"]
    assert message.startswith("'=1+1.cl does not build")
    assert "broken.h" in message
    assert "folder" not in message
    assert bench.folder.name not in message


def test_check_runs_built_in_cases_small_and_names_an_edited_line(bench):
    chosen = "--benchmark_filter=Transpose/(tiled|tuned)/size:6400x6400"
    run = bench("--check", chosen)
    assert run.returncode == 0
    assert "clean    Transpose/tuned/size:37x35 (CPU kernel)" in run.stdout
    edit = bench.edit_kernel("workloads/transpose.cl", "barrier(CLK_LOCAL_MEM_FENCE);", "")
    run = bench("--check", chosen, edit)
    assert run.returncode == 1
    assert re.search(r"workloads/transpose.cl:\d+: race", run.stdout)


@pytest.mark.parametrize("keyword", ["restrict", "__restrict", "__restrict__"])
def test_check_accepts_an_inlined_helper_with_a_restricted_pointer(bench, keyword):
    helper = f"__attribute__((always_inline)) void put(global float* {keyword} to) {{ *to = 1; }}\n"
    source = helper + writer("one", "put(out + i);")
    run = bench(write(bench, source, "[buffers]", OUT, variant("one")), "--check")
    assert run.returncode == 0, run.stdout


@pytest.mark.parametrize("filled", [64, 60])
def test_check_tracks_scratch_afresh_after_earlier_cases(bench, filled):
    source = writer("fill", f"if (N != 64 || i < {filled}) out[i] = i;")
    source += """kernel void use(global const float* in, global float* out) {
        out[get_global_id(0)] = in[get_global_id(0)];
    }"""
    buffers = 'out = { type = "float", count = "N", output = true }\n'
    buffers += 'between = { type = "float", count = "N", scratch = true }'
    launches = variant("fill", '"between"', 'global = "N"')
    launches += variant("use", '"between", "out"', 'global = "N"')
    tables = ("[defines]", "N = [8, 16, 128, 256, 64]", "[buffers]", buffers, "[[variant]]")
    run = bench(write(bench, source, *tables, launches.replace("variant", "variant.launch")), "--check")
    faulty = re.findall(r"FAULTY +(\S+)", run.stdout)
    assert faulty == ([] if filled == 64 else ["Mine/fill/N:64"]), run.stdout + run.stderr
    assert ("uninitialised" in run.stdout) == bool(faulty)
    assert run.returncode == len(faulty)
