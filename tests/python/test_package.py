import os
import subprocess
import sys

import pytest
from hatchling.builders.wheel import WheelBuilder
from made_up import ROOT, new, write


@pytest.mark.full
def test_the_wheel_works_away_from_the_checkout(tmp_path):
    def run(*command, **options):
        return subprocess.check_output(command, cwd=tmp_path, text=True, **options)

    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    flags = ("--quiet", "--disable-pip-version-check", "--no-deps", "--no-index", "--no-compile")
    run(sys.executable, "-m", "pip", "install", *flags, "--target=site", wheel)
    assert (tmp_path / "site/clwhy_tools/templates/report.css").exists()
    assert {path.name for path in tmp_path.glob("site/bin/*")} == {
        "clwhy-compare",
        "clwhy-plot",
        "clwhy-report",
    }
    assert not list(tmp_path.glob("site/**/*score*"))
    write(tmp_path / "run.json", [new.paired("F/compare/a", "slower", 2)])
    run("site/bin/clwhy-report", "run.json", "-o", "r.html", env=os.environ | {"PYTHONPATH": "site"})
    assert "Test GPU" in (tmp_path / "r.html").read_text()


def test_a_launcher_works_from_any_folder_and_passes_on_the_exit_code(tmp_path):
    write(tmp_path / "old.json", [new.row("F/a", 100)])
    write(tmp_path / "new.json", [new.row("F/a", 200)])
    command = [ROOT / "tools/compare", "old.json", "new.json"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout.split()[:2]) == (1, ["slower", "F/a"])
