"""Stands in for the program under score-why. It logs each call, and a pair's name says how that goes."""

import os
import sys
from pathlib import Path

from made_up import new, write
from made_up_why import case, estimate, explain_document, finding, save, why_document

flags = dict(flag.removeprefix("--").partition("=")[::2] for flag in sys.argv[1:])
device = flags["device"]
if device == "none":
    sys.exit("error: no such device")
if "benchmark_list_tests" in flags:
    sys.exit()
names = flags["benchmark_filter"].removeprefix("^(").split(")")[0].split("|")
with Path(os.environ["FAKE_LOG"]).open("a") as log:
    print(next((mode for mode in ("why", "explain") if mode in flags), "time"), *names, file=log)

if names == ["broken/slow"]:
    sys.exit(f"error: {Path.cwd()}/kernel.cl includes /usr/include/gone.h")
elif "explain" in flags:
    found = estimate("barriers", 1.1, minor=True), estimate("atomics", 4)
    explained = [name for name in names if name != os.environ.get("FAKE_UNEXPLAINED")]
    save(Path(flags["explain_out"]), explain_document(*found, names=explained))
elif "why" in flags:
    found = finding("atomics", 4, file=str(Path.cwd() / "kernel.cl"))
    save(Path(flags["why_out"]), why_document(case(names[0], found), context={"device": device}))
elif "experiment" in flags:
    write(Path(flags["benchmark_out"]), [new.paired(names[0], "faster", 0.25)], device=device)
else:
    rows = [new.row(name, 300 if "slow" in name else 100) for name in names if "absent" not in name]
    write(Path(flags["benchmark_out"]), rows, device=device)
