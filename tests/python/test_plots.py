import pytest
from clwhy_tools.charts import plan_charts
from clwhy_tools.drawing import DRAW
from clwhy_tools.loading import load_runs
from made_up import error, paired, row, tool, write
from matplotlib.container import ErrorbarContainer

NEW_FIXTURE = [
    *(row(f"Mine/read/stride:{stride}", time) for stride, time in ((1, 100), (2, 200), (4, 400))),
    row("Mine/read/stride:random", 500),
    *(row(f"Mine/naive/size:8x8/group:{group}", 200) for group in ("1x4", "2x2", "4x1")),
    row("Mine/tuned/size:8x8", 100),
    error("Mine/peer_x/size:8x8", "skipped: absent"),
    row("Mine/alone"),
    paired("Mine/compare/a", "slower", 2),
]
STEMS = ["Mine-cases", "Mine-groups-naive", "Mine-ladder-size_8x8", "Mine-sweep-stride", "Mine-verdicts"]


def axes_of(kind, *paths):
    runs = load_runs(paths)
    (chart,) = (chart for chart in plan_charts(runs) if chart.kind == kind)
    return DRAW[kind](chart, runs).axes[0]


@pytest.mark.parametrize(("extension", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml")])
def test_a_new_fixture_gets_plots_named_after_its_cases(tmp_path, capsys, extension, start):
    paths = write(tmp_path / "a.json", NEW_FIXTURE), write(tmp_path / "b.json", NEW_FIXTURE[2:6], device="B")
    assert tool(capsys, "plot", *paths, "-o", tmp_path / "out", "--format", extension).code == 0
    files = sorted((tmp_path / "out").iterdir())
    assert [file.stem for file in files] == [*STEMS, "roofline"]
    assert all(file.read_bytes().startswith(start) for file in files)


@pytest.mark.parametrize("one", [NEW_FIXTURE[0], NEW_FIXTURE[-1]])
def test_a_run_of_one_case_is_plotted(tmp_path, capsys, one):
    result = tool(capsys, "plot", write(tmp_path / "a.json", [one]), "-o", tmp_path / "out")
    assert (result.code, len(list((tmp_path / "out").iterdir()))) == (0, 1)


def test_a_ladder_has_bars_of_the_measured_rates_and_of_the_limit(tmp_path):
    axes = axes_of("ladder", write(tmp_path / "a.json", NEW_FIXTURE))
    assert [bar.get_width() for bar in axes.patches] == [250, 250, 250, 500] + [1000] * 4
    assert "GB/s" in axes.get_xlabel()
    assert "skipped" in [text.get_text() for text in axes.texts]


def test_a_sweep_overlays_runs_and_gives_repetitions_error_bars(tmp_path):
    once = [row(f"F/a/k:{k}", 100 * k) for k in (1, 2, 4)]
    twice = once + [row(f"F/a/k:{k}", 110 * k) for k in (1, 2, 4)]
    axes = axes_of("sweep", write(tmp_path / "a.json", once), write(tmp_path / "b.json", twice))
    curves = [curve for curve in axes.containers if isinstance(curve, ErrorbarContainer)]
    assert [curve.has_yerr for curve in curves] == [False, True]
    assert list(curves[0].lines[0].get_ydata()) == [500, 250, 125]


def test_names_stay_text_in_plots_and_file_names(tmp_path, capsys):
    path = write(tmp_path / "a.json", [row(f"../_$\\bad$<b>/k:{k}") for k in (1, 2, 3)])
    assert tool(capsys, "plot", path, "-o", tmp_path / "out", "--format=svg").code == 0
    assert "_$\\bad$&lt;b&gt;" in (tmp_path / "out/__-sweep-k.svg").read_text()


def test_only_picks_plots_by_name(tmp_path, capsys):
    command = ("plot", write(tmp_path / "a.json", NEW_FIXTURE), "-o", tmp_path / "out", "--only")
    assert tool(capsys, *command, "*sweep*").out == f"{tmp_path}/out/Mine-sweep-stride.png\n"
    assert tool(capsys, *command, "typo").code == 2
