"""The time and memory of `matchui match` as a whole process, beside Valentine's Coma."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks import generated
from matchui.matching.text import embeddings
from matchui.schemas import read_schemas

PUBLIC = ("oaei-conference", "university")
ROW = "{:46} {:>7} {:>7} {:>8}  {}"


class Run(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    output: str


def measure(*command: str | Path, expected_exit: int = 0) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != expected_exit:
        sys.exit(f"{command[0]} failed with the status {os.waitstatus_to_exitcode(status)}.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1e6, output)


def match(*arguments: str | Path) -> Run:
    return measure(sys.executable, "-m", "matchui", "match", *arguments)


def valentine(python: str, files: list[Path], folder: Path) -> Run:
    paths = folder / "paths.json"
    paths.write_text(json.dumps({one.name: list(one.by_id) for one in read_schemas(files)}), "utf-8")
    return measure(python, "-P", Path(__file__).with_name("valentine_coma.py"), paths)


def report(job: str, runs: Sequence[Run], remark: str = "") -> None:
    wall, cpu = sum(run.wall for run in runs), sum(run.cpu for run in runs)
    peak = max(run.megabytes for run in runs)
    print(ROW.format(job, f"{wall:.1f}", f"{cpu:.1f}", f"{peak:.0f}", remark), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument(
        "--valentine", default=sys.executable, metavar="PYTHON", help="one that has Valentine"
    )
    args = parser.parse_args()
    if not (args.data / "networks").is_dir():
        parser.error(f"{args.data} does not hold the folder networks")
    embeddings.load()  # Keeps a first download out of the times, and fails if there is no model.
    public = [sorted((args.data / "networks" / name / "schemas").iterdir()) for name in PUBLIC]
    print(ROW.format("job", "wall s", "CPU s", "peak MB", ""))
    with TemporaryDirectory() as name:
        folder, both = Path(name), " and ".join(PUBLIC)
        report(f"auto, {both}", [match(*files) for files in public])
        if subprocess.run([args.valentine, "-c", "import valentine"], capture_output=True).returncode:
            print("Valentine is not installed. Name a Python that has it with --valentine.", file=sys.stderr)
        else:
            runs = [valentine(args.valentine, files, folder) for files in public]
            report(
                f"Valentine, {both}", runs, f"matching alone: {sum(float(run.output) for run in runs):.1f} s"
            )
        anatomy = (args.data / "networks" / "oaei-anatomy" / "schemas").iterdir()
        report("auto, oaei-anatomy", [match(*anatomy)])
        report("auto, 200 schemas of 8", [match(*generated.network(folder, 200, 8))])
        report("auto, 50 schemas of 200", [match(*generated.network(folder, 50, 200))])
        files = generated.source_and_target(folder, 200, 20_000)
        report("auto, 200 columns onto 20,000", [match(*files, "--target", "target")])


if __name__ == "__main__":
    main()
