import argparse
import importlib
import os
import pkgutil
import platform
import re
from functools import partial
from pathlib import Path

from harness import slurm_release

from .measure import BATCHES


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return "Slurm {}.{:02} on {} x {}, load {:.1f}".format(
        *slurm_release(),
        os.cpu_count(),
        model[1] if model else platform.machine(),
        *os.getloadavg(),
    )


def main() -> None:
    names = [each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = {
        name: importlib.import_module(f"benchmarks.{name}") for name in names if name[0] != "_"
    }
    parts = {name: module.run for name, module in modules.items() if hasattr(module, "run")}
    parser = argparse.ArgumentParser(prog="tests/bench")
    parser.add_argument("--rounds", type=int, default=1000, help="runs of each contender")
    parser.add_argument("--case", default="*", help="for scaling: a pattern, such as 'gate/*'")
    parser.add_argument("--scale", type=int, default=1, help="for scaling: multiplies each size")
    parser.add_argument("part", nargs="*", help=", ".join(parts))
    arguments = parser.parse_args()
    parts["scaling"] = partial(parts["scaling"], pattern=arguments.case, scale=arguments.scale)
    if unknown := set(arguments.part) - set(parts):
        parser.error(f"no part is named {unknown.pop()}")
    print(describe_machine())
    print(f"Each figure is the median of {BATCHES} batches, with the least and the most of them.")
    for name in arguments.part or parts:
        parts[name](max(arguments.rounds, BATCHES))


main()
