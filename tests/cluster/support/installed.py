"""The build, installed under a prefix of its own, as `cmake --install` leaves it."""

import atexit
import functools
import shutil
import subprocess
from pathlib import Path

from harness.build import BUILD, public_folder


@functools.cache
def installed_prefix() -> Path:
    folder = public_folder("spolicy-prefix-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    install = ["cmake", "--install", BUILD, "--prefix", folder]
    subprocess.run(install, check=True, capture_output=True, umask=0o022)
    return folder
