"""Runs Slurm's programs with a build that has ASan and UBSan, and collects their reports."""

import contextlib
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .build import BUILD, public_folder

environment: dict[str, str] = {}
"""Variables for each program that may load our code. It is empty outside `enabled`."""


def _preload() -> str:
    """ASan must be loaded first, and needs libstdc++ at that moment to intercept exceptions."""
    linked = subprocess.check_output(["ldd", BUILD / "site_policy.so"], text=True)
    paths = dict(re.findall(r"(lib[\w+]+)\.so\S* => (\S+)", linked))
    assert {"libasan", "libubsan"} <= paths.keys(), f"{BUILD} was built without the sanitizers"
    return f"{paths['libasan']}:{paths['libstdc++']}"


def assert_no_report(folder: Path) -> None:
    """Removes the reports that it finds, so that each one fails a single test."""
    reports = sorted(folder.iterdir())
    shown = "".join(f"{each.name}:\n{each.read_text(errors='replace')}" for each in reports[:3])
    for each in reports:
        each.unlink()
    assert not reports, f"{len(reports)} sanitizer reports, starting with:\n{shown}"


@contextlib.contextmanager
def enabled() -> Iterator[Path]:
    """Yields the folder where the programs that the harness starts will write their reports."""
    preload = _preload()
    folder = public_folder("spolicy-reports-")
    folder.chmod(0o1777)
    log = f"log_path={folder}/report:log_exe_name=1"
    # GCC's UBSan writes to stderr whatever log_path says. So it is told to abort, which ASan logs.
    # Slurm's programs leak, so leaks are left to the unit tests.
    environment.update(
        LD_PRELOAD=preload,
        ASAN_OPTIONS=f"{log}:handle_abort=2:detect_leaks=0",
        UBSAN_OPTIONS=f"{log}:abort_on_error=1",
    )
    try:
        yield folder
        assert_no_report(folder)
    finally:
        environment.clear()
        shutil.rmtree(folder)
