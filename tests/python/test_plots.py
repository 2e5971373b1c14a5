import pytest
from clwhy_tools.charts import plan_charts
from clwhy_tools.drawing import DRAW
from clwhy_tools.loading import parse_run
from made_up import document, new, old, tool, without_limit, write
from matplotlib.container import ErrorbarContainer

STEMS = ["Mine-cases", "Mine-groups-naive", "Mine-ladder-size_8x8", "Mine-sweep-stride", "Mine-verdicts"]


def added_fixture(rows):
    return [
        *(rows.row(f"Mine/read/stride:{stride}", time) for stride, time in ((1, 100), (2, 200), (4, 400))),
        rows.row("Mine/read/stride:random", 500),
        *(rows.row(f"Mine/naive/size:8x8/group:{group}", 200) for group in ("1x4", "2x2", "4x1")),
        rows.row("Mine/tuned/size:8x8", 100),
        rows.skipped("Mine/peer_x/size:8x8", "absent"),
        rows.row("Mine/alone"),
        rows.paired("Mine/compare/a", "slower", 2),
    ]


def run_of(rows, **context):
    return parse_run("run", document(rows, **context))


def axes_of(kind, *runs):
    (chart,) = (chart for chart in plan_charts(runs) if chart.kind == kind)
    return DRAW[kind](chart, runs).axes[0]


def legend_of(axes):
    return [text.get_text() for text in axes.figure.legends[0].get_texts()]


def texts_of(axes):
    return [text.get_text() for text in axes.texts]


@pytest.mark.parametrize(("extension", "start", "rows"), [("png", b"\x89PNG", old), ("svg", b"<?xml", new)])
def test_a_new_fixture_gets_plots_named_after_its_cases(tmp_path, extension, start, rows):
    first = write(tmp_path / "a.json", added_fixture(rows))
    second = write(tmp_path / "b.json", added_fixture(new)[2:6], device="B", ceilings={})
    assert tool("plot", first, second, "-o", tmp_path / "out", "--format", extension).code == 0
    files = sorted((tmp_path / "out").iterdir())
    assert [file.stem for file in files] == [*STEMS, "roofline"]
    assert all(file.read_bytes().startswith(start) for file in files)


@pytest.mark.parametrize("one", [added_fixture(old)[0], added_fixture(new)[-1]])
def test_a_run_of_one_case_is_plotted(tmp_path, one):
    result = tool("plot", write(tmp_path / "a.json", [one]), "-o", tmp_path / "out", "--format=svg")
    assert (result.code, len(list((tmp_path / "out").iterdir()))) == (0, 1)


def test_a_ladder_has_bars_of_the_measured_rates_and_of_the_limit(rows):
    axes = axes_of("ladder", run_of(added_fixture(rows)))
    assert [bar.get_width() for bar in axes.patches] == [250, 250, 250, 500] + [1000] * 4
    assert "GB/s" in axes.get_xlabel()
    assert "skipped" in texts_of(axes)


def test_a_ladder_is_ordered_and_described_by_fields():
    fields = {
        "library": {"role": "baseline"},
        "best": {"step": "last", "description": "Four at once"},
        "peer_review": {"role": "workload"},
        "simple": {"step": "first"},
    }
    axes = axes_of("ladder", run_of([new.row(f"F/{name}", **own) for name, own in fields.items()]))
    assert [label.get_text() for label in axes.get_yticklabels()] == list(fields)[::-1]
    assert legend_of(axes) == ["variant", "tuned", "baseline", "limit"]
    assert "Four at once" in texts_of(axes)


def test_a_fast_device_s_bars_stay_visible_beside_a_slow_one_s(rows):
    def ladder(device, slowness):
        steps = [
            rows.row(f"F/{name}", slowness * time, "off the roofline")
            for name, time in (("naive", 2), ("tuned", 1))
        ]
        return run_of([without_limit(step) for step in steps], device=device)

    axes = axes_of("ladder", ladder("GPU", 1), ladder("CPU", 1000))
    assert [bar.get_width() for bar in axes.patches] == pytest.approx([50, 100, 50, 100])
    assert texts_of(axes) == ["2 µs", "1 µs", "2 ms", "1 ms"]


def test_without_ceilings_a_ladder_shows_rates_and_there_is_no_roofline():
    steps = [without_limit(new.row(f"F/{name}", bound="bound unknown")) for name in ("naive", "tuned")]
    run = run_of(steps, ceilings={"fma_GFLOPS": 9}, device_kind="simulator", complete=False)
    assert [chart.kind for chart in plan_charts([run])] == ["ladder"]
    axes = axes_of("ladder", run)
    assert [bar.get_width() for bar in axes.patches] == [500, 500]
    assert "(simulated: not hardware times) (incomplete run)" in axes.figure.texts[1].get_text()


def test_a_sweep_overlays_runs_and_gives_repetitions_error_bars(rows):
    once = [old.row(f"F/a/k:{k}", 100 * k) for k in (1, 2, 4)]
    twice = [rows.row(f"F/a/k:{k}", time * k) for k in (1, 2, 4) for time in (100, 110)]
    axes = axes_of("sweep", run_of(once), run_of(twice))
    curves = [curve for curve in axes.containers if isinstance(curve, ErrorbarContainer)]
    assert [curve.has_yerr for curve in curves] == [False, True]
    assert list(curves[0].lines[0].get_ydata()) == [500, 250, 125]


def test_a_sweep_shows_its_controls(rows):
    curve = [rows.row(f"F/a/k:{k}", 100 * k) for k in (1, 2, 4)]
    others = [rows.row("F/loop/k:4", 250), rows.row("F/plain", 80), rows.row("F/unrelated/k:4")]
    pairs = [
        rows.paired(f"F/compare/c{number}", "slower", 2, sides=(control, "F/a/k:4"))
        for number, control in enumerate(("F/a/k:1", "F/loop/k:4", "F/plain"))
    ]
    axes = axes_of("sweep", run_of(curve + others + pairs))
    assert legend_of(axes) == ["a", "loop (control)", "plain (control)", "control", "copy ceiling"]
    assert [list(line.get_xydata()[0]) for line in axes.lines if line.get_fillstyle() == "none"] == [[1, 500]]
    heights = [list(line.get_ydata()) for line in axes.lines]
    assert [200] in heights and [625, 625] in heights


def test_a_sweep_takes_its_unit_and_description_from_fields():
    fields = {"axes": [{"name": "stride", "unit": "rows", "kind": "plain"}], "description": "A gather"}
    curve = [new.row(f"F/a/case{k}", variant="a", params={"stride": k / 2}, **fields) for k in (1, 2, 3)]
    axes = axes_of("sweep", run_of(curve))
    assert (axes.get_xlabel(), legend_of(axes)[0]) == ("stride (rows)", "a: A gather")
    assert [label.get_text() for label in axes.get_xticklabels()] == ["0.5", "1", "1.5"]


def test_roofline_points_have_labels_that_do_not_overlap():
    steps = [new.row(f"F/{name}/k:{k}", GFLOPS=500) for name in ("naive", "tuned") for k in (1, 2)]
    axes = axes_of("roofline", run_of([*steps, new.row("Mine/v2/k:3", role="user", GFLOPS=500)]))
    assert texts_of(axes) == ["naive k=1", "naive k=2", "tuned k=1", "tuned k=2", "v2 k=3"]
    assert len({text.get_position() for text in axes.texts}) == 5


def test_names_stay_text_in_plots_and_file_names(tmp_path):
    formula = "_$\\bad$<b>"
    fields = {"description": f"about {formula}", "axes": [{"name": "k", "unit": formula, "kind": "plain"}]}
    first = write(tmp_path / "a.json", [old.row(f"../{formula}/k:{k}") for k in (1, 2, 3)])
    second = write(tmp_path / "b.json", [new.row(f"../a/k:{k}", **fields) for k in (1, 2, 3)])
    assert tool("plot", first, second, "-o", tmp_path / "out", "--format=svg").code == 0
    image, escaped = (tmp_path / "out/__-sweep-k.svg").read_text(), "_$\\bad$&lt;b&gt;"
    assert f">{escaped}<" in image and f"about {escaped}" in image and f"k ({escaped})" in image


def test_only_picks_plots_by_name(tmp_path):
    command = ("plot", write(tmp_path / "a.json", added_fixture(new)), "-o", tmp_path / "out", "--only")
    assert tool(*command, "*sweep*").out == f"{tmp_path}/out/Mine-sweep-stride.png\n"
    assert tool(*command, "typo").code == 2
