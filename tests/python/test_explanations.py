import html
import json
import shutil
import subprocess

import pytest
from made_up import BENCH, ROOT, new, text_of, tool, write
from made_up_why import estimate, explain_document, save

MARKUP = "<img src=x onerror=alert(1)>{{ 7*7 }}"
STORE = "out[x * height + y] = in[y * width + x];"


@pytest.fixture(scope="module")
def counts(tmp_path_factory):
    """A real file, from a kernel with markup in a comment."""
    if not shutil.which("oclgrind"):
        pytest.skip("Oclgrind is not installed")
    tmp_path = tmp_path_factory.mktemp("counts")
    edited = tmp_path / "workloads/transpose.cl"
    edited.parent.mkdir()
    source = (ROOT / "kernels/workloads/transpose.cl").read_text()
    edited.write_text(source.replace(STORE, f"{STORE}  // {MARKUP}"))
    path = tmp_path / "counts.json"
    flags = ["--size=4096", "--group=32x32", "--benchmark_filter=Transpose/(naive|padded)"]
    subprocess.run(
        [BENCH, "--explain", f"--explain_out={path}", f"--kernel_dir={tmp_path}", *flags], check=True
    )
    return path


@pytest.mark.parametrize("with_times", [False, True])
def test_the_report_annotates_the_source_and_keeps_it_text(counts, tmp_path, with_times):
    times = (
        [write(tmp_path / "run.json", [new.paired("Transpose/compare/padding", "slower", 2)])]
        if with_times
        else []
    )
    assert tool("report", counts, *times, "-o", tmp_path / "report.html").code == 0
    page = (tmp_path / "report.html").read_text()
    assert MARKUP not in page
    (blamed,) = page.split('class="blamed')[1:]
    line = html.unescape(blamed.split("</div>")[0])
    assert MARKUP in line and "global stores: 32 sectors per request (ideal 4)" in line
    assert ">clean<" in page and "not timings" in page
    assert "local loads: no bank conflict" in page
    assert ('id="fixtures"' in page) == with_times
    assert str(counts.parent) not in counts.read_text()


def test_an_estimate_is_shown_as_a_finding_with_its_own_evidence(tmp_path):
    earliest = {
        "kind": "gather",
        "launch": 0,
        "file": "old.cl",
        "line": 7,
        "text": "A gather",
        "cure": "sort",
    }
    document = explain_document(
        estimate("atomics", 1.6234), estimate("barriers", 12.3), earliest, estimate("division", 1, minor=True)
    )
    assert tool("report", save(tmp_path / "counts.json", document), "-o", tmp_path / "report.html").code == 0
    assert (
        "A/b 3 findings about 1.6x faster if fixed estimate kernel.cl:2 atomics on q Advice: change it. "
        "about 12x faster if fixed estimate, with the fixes above "
        "kernel.cl:2 barriers on q Advice: change it. "
        "old.cl:7 A gather Advice: sort. Minor: kernel.cl:2 division on q."
    ) in text_of((tmp_path / "report.html").read_text())


def test_damaged_counts_and_tools_that_need_times_are_refused(counts, tmp_path):
    refusals = {"only the report": tool("plot", counts, "-o", tmp_path / "plots")}
    damaged = tmp_path / "damaged.json"
    document = json.loads(counts.read_text())
    for cause, damage in {
        "explain_format": {"explain_format": 2},
        "lack": {"cases": [{}]},
        "damaged": {"cases": 3},
    }.items():
        damaged.write_text(json.dumps(document | damage))
        refusals[cause] = tool("report", damaged, "-o", tmp_path / "report.html")
    for cause, run in refusals.items():
        assert run.code == 2 and cause in run.errors
    assert not (tmp_path / "report.html").exists()
