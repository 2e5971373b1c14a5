"""The Debian package, unpacked far from the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from experiments import OUT, variant, write, writer
from program import BUILD, HAS_SIMULATOR, ROOT, SMALL_DEVICE_IN_REAL_TIME

pytestmark = [
    pytest.mark.cpu_only,
    pytest.mark.full,
    pytest.mark.xdist_group("package"),
    pytest.mark.skipif(not Path("/etc/debian_version").exists(), reason="it needs Debian's tools"),
]
OPTIONAL = "cud|cublas|npp|opencv|clblast|clang|llvm|oclgrind"


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    subprocess.run(["cpack", "-G", "DEB", "-B", folder], cwd=BUILD, check=True)
    (deb,) = folder.glob("*.deb")
    subprocess.run(["dpkg", "-x", deb, folder / "a root"], check=True)
    return deb, folder / "a root/usr"


def test_it_depends_on_no_optional_library(package):
    deb, prefix = package
    depends = subprocess.check_output(["dpkg", "-f", deb, "Depends"], text=True)
    linked = subprocess.check_output(["readelf", "-d", prefix / "bin/clwhy"], text=True)
    assert "libbenchmark" in depends and "libOpenCL" in linked
    assert not re.search(OPTIONAL, depends + " ".join(re.findall(r"NEEDED.*", linked)), re.IGNORECASE)
    assert "opencv" in subprocess.check_output(["dpkg", "-f", deb, "Recommends"], text=True)


def test_a_library_that_is_missing_costs_its_own_rows_alone(bench, package):
    prefix = shutil.copytree(package[1], bench.folder / "usr")
    (module,) = prefix.rglob("clwhy-clblast.so")
    module.write_bytes(module.read_bytes().replace(b"libclblast.so", b"libnothere.so"))
    chosen = "--benchmark_filter=Transpose/peer_(clblast|opencv)/"
    run, rows = bench.measure("--size=64", chosen, program=prefix / "bin/clwhy")
    assert run.returncode == 0, run.stderr
    assert "CLBlast cannot be loaded: libnothere" in rows["Transpose/peer_clblast/size:64x64"]["reason"]
    assert rows["Transpose/peer_opencv/size:64x64"]["status"] == "measured"


@pytest.mark.skipif(not HAS_SIMULATOR, reason="it needs Oclgrind")
def test_the_installed_program_finds_the_plugin_and_says_what_to_install_without_it(bench):
    prefix = bench.folder / "prefix"
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True, capture_output=True)
    flags = ["--explain", write(bench, writer("mine", "out[i] = i;"), f"[buffers]\n{OUT}", variant("mine"))]
    assert "Probably bound" in bench(*flags, program=prefix / "bin/clwhy").stdout
    shutil.rmtree(next(prefix.rglob("clwhy-counters.so")).parent)
    run = bench(*flags, program=prefix / "bin/clwhy")
    assert run.returncode == 2
    assert "lacks. That needs Oclgrind, its headers" in run.stderr


def test_the_manuals_links_stay_inside_it(package):
    manual = package[1] / "share/doc/clwhy"
    for page in [manual / "README.md", *manual.glob("docs/*.md")]:
        for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
            is_source = re.match(r"\.\./(bench|kernels|tests|tools)/", link)
            assert is_source or (page.parent / link).exists(), f"{page.name}: {link}"


def installed_form(command):
    """As the README's table gives it. Whole runs are cut down to a few small cases."""
    command = re.sub(r"^tools/test\b", "clwhy --quick", command.partition(" #")[0].strip())
    command = command.replace("tools/run", "clwhy").replace("tools/", "clwhy-").replace("=gpu", "=cpu")
    if command.startswith("clwhy ") and not re.search("--(experiment|capture|init|describe)", command):
        command += " --quick --benchmark_filter=Transpose/tuned/"
    return command + " --why_budget=10" * (command.startswith("clwhy --experiment") and "--why" in command)


def test_every_command_of_the_readme_has_a_form_that_works(bench, package):
    prefix = package[1]
    examples = prefix / "share/doc/clwhy/examples"
    (bench.folder / "mine").mkdir()
    source = (examples / "blur/blur.cl").read_text()
    (bench.folder / "mine/blur.cl").write_text("#ifndef TILE\n#define TILE 16\n#endif\n" + source)
    shutil.copy(examples / "capture/smooth.py", bench.folder / "app.py")
    environment = os.environ | {
        "PATH": f"{prefix / 'bin'}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "XDG_CONFIG_HOME": str(bench.folder / "config"),
        "XDG_CACHE_HOME": str(bench.folder / "cache"),
    }
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    commands = [installed_form(line) for block in blocks for line in block.splitlines()]
    assert len(commands) > 12
    for command in [*commands, "clwhy-plot run.json -o plots", "clwhy-compare run.json run.json"]:
        if re.search("--check|--explain", command) and not HAS_SIMULATOR:
            continue
        small = {} if "--capture" in command else SMALL_DEVICE_IN_REAL_TIME  # the mock needs a linked loader
        run = subprocess.run(
            command, shell=True, cwd=bench.folder, env=environment | small, capture_output=True, text=True
        )
        assert run.returncode == 0, f"{command}\n{run.stdout}{run.stderr}"
        if "--init" in command:  # its user now finishes the draft
            shutil.copy(examples / "blur/blur.toml", bench.folder / "mine")
    assert "Transpose" in (bench.folder / "report.html").read_text()
    assert list(bench.folder.glob("plots/*.png")) and (bench.folder / "hot/smooth/experiment.toml").exists()
