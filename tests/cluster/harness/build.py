"""What is under test: the build folder and the installed Slurm."""

import atexit
import functools
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("SITE_POLICY_BUILD", CHECKOUT / "build")).resolve()
SLURM = Path(os.environ.get("SITE_POLICY_SLURM") or "/usr")
"""The prefix of the Slurm under test. tests/run puts its programs first on PATH."""
SHARED = CHECKOUT.parent / "shared"
"""Optional data beside the checkout. A test that needs a missing file skips."""


def public_folder(prefix: str) -> Path:
    """A new folder that every user can read, with a path short enough for a socket."""
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir="/tmp"))
    folder.chmod(0o755)
    return folder


@functools.cache
def _copies() -> Path:
    folder = public_folder("spolicy-build-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@functools.cache
def built(name: str) -> Path:
    """A file of the build: site_policy.so, spolicy, site_policy_controller.so or a test plugin.

    It is a copy, which any user can read and a rebuild does not change.
    """
    copy = Path(shutil.copy(BUILD / name, _copies()))
    copy.chmod(0o755)
    return copy


def plugin_line(*arguments: str, name: str = "site_policy.so", mode: str = "required") -> str:
    """A line of plugstack.conf, such as plugin_line("on_error=reject", mode="optional")."""
    return " ".join([mode, str(built(name)), *arguments])


@functools.cache
def slurm_release() -> tuple[int, int]:
    """The installed Slurm, such as (22, 5)."""
    with tempfile.NamedTemporaryFile("w") as conf:
        conf.write("ClusterName=none\nSlurmctldHost=localhost\n")
        conf.flush()
        said = subprocess.check_output(
            ["sinfo", "--version"], env={**os.environ, "SLURM_CONF": conf.name}, text=True
        )
    year, month = re.findall(r"\d+", said)[:2]
    return int(year), int(month)


def lacking(part: str) -> unittest.SkipTest:
    return unittest.SkipTest(f"the Slurm under {SLURM} has no {part}")


def slurm_program(name: str) -> Path:
    """Skips the test if this Slurm lacks it, rather than run another Slurm's from PATH."""
    for path in (SLURM / "bin" / name, SLURM / "sbin" / name):
        if path.exists():
            return path
    raise lacking(name)


def slurm_plugins(pattern: str) -> list[Path]:
    """Slurm's own plugins, such as "job_submit_lua.so". Skips the test if none matches."""
    folders = ["lib/slurm", "lib64/slurm", "lib/*/slurm-wlm"]
    found = [path for folder in folders for path in SLURM.glob(f"{folder}/{pattern}")]
    if not found:
        raise lacking(pattern)
    return found


@functools.cache
def slurm_conf_folder() -> Path:
    """Where this Slurm's programs look for slurm.conf when SLURM_CONF is not set."""
    [library, *_] = [*SLURM.glob("lib*/libslurm.so"), *SLURM.glob("lib/*/libslurm.so")]
    paths = re.findall(rb"\0(/(?!run/)[^\0 %]+)/slurm\.conf\0", library.read_bytes())
    return Path(os.fsdecode(paths[0]))
