"""Background processes, ports and waiting."""

import contextlib
import os
import random
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"


def wait_for(condition: Callable[[], T | None], what: str, timeout: float = 60) -> T:
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    pause = 0.01
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return value


def free_port() -> int:
    """An unused port below the kernel's ephemeral range, so no outgoing connection takes it."""
    while True:
        port = random.SystemRandom().randrange(10000, 32000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


class Daemon:
    """A foreground server whose output goes to `log`. It dies with the thread that started it."""

    def __init__(self, words: Sequence[str | Path], log: Path, env: Mapping[str, str]) -> None:
        self.name = str(words[0])
        self.log = log
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *words],
                env={"PATH": PATH, **env},
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.pid = self.process.pid

    def alive(self) -> bool:
        return self.process.poll() is None

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def wait_until(self, ready: Callable[[], object]) -> None:
        """Polls `ready`, and fails with the log if the server exits or is never ready."""
        with contextlib.suppress(TimeoutError):
            wait_for(lambda: not self.alive() or ready(), self.name)
            if self.alive():
                return
        raise RuntimeError(f"{self.name} did not start:\n{self.output()[-4000:]}")

    def wait_for_port(self, port: int) -> None:
        """Reads /proc rather than connecting, since Slurm logs an empty connection as an error."""
        listening = f":{port:04X} 00000000:0000 0A"
        self.wait_until(lambda: listening in Path("/proc/net/tcp").read_text())

    def stop(self) -> None:
        """Sends SIGTERM, so that the server can save its state, and kills it after 30 s."""
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(30)
        self.kill()

    def kill(self) -> None:
        if self.alive():
            os.killpg(self.pid, signal.SIGKILL)
            self.process.wait()
