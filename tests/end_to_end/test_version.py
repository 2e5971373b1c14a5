"""The commit that a build records in its results."""

import subprocess

from program import ROOT


def output_of(*command, folder):
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def test_only_the_sources_own_repository_gives_the_commit(tmp_path):
    def version_file(sources):
        script = ROOT / "cmake/write_version.cmake"
        output_of("cmake", f"-DFOLDER={sources}", "-DOUTPUT=version.cpp", "-P", script, folder=tmp_path)
        return (tmp_path / "version.cpp").read_text()

    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    output_of("git", "init", folder=tmp_path)
    output_of("git", *author, "commit", "--allow-empty", "--message=First", folder=tmp_path)
    commit = output_of("git", "rev-parse", "--short", "HEAD", folder=tmp_path)
    (tmp_path / "unpacked").mkdir()
    assert f'kCommit = "{commit}"' in version_file(tmp_path)
    assert 'kCommit = "unknown"' in version_file(tmp_path / "unpacked")
