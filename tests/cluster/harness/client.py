"""A submitting host: a folder of configuration, and the commands that run under it."""

import contextlib
import os
import pwd
import shlex
import signal
import subprocess
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import sanitizers
from .process import PATH

USER = "nobody"
"""An unprivileged user that every machine has."""

Command = str | Sequence[str | Path]


def _write(path: Path, content: str | bytes, mode: int) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    path.chmod(mode)
    return path


@dataclass(frozen=True)
class Result:
    """A finished command. Bytes that are not UTF-8 are surrogate escapes; no newline is changed."""

    returncode: int
    stdout: str
    stderr: str

    @property
    def job_id(self) -> int:
        """The id that a successful sbatch printed, with or without --parsable."""
        assert self.returncode == 0, self
        return int(self.stdout.split()[-1].split(";")[0])


class Client:
    """`etc` holds slurm.conf, plugstack.conf and `policy`. Commands run in `work`, open to all."""

    def __init__(self, folder: Path, slurm_conf: str, plugstack: Sequence[str]) -> None:
        self.etc = folder / "etc"
        self.work = folder / "work"
        self.work.mkdir(parents=True)
        self.work.chmod(0o1777)
        self.slurm_conf = self.write_etc("slurm.conf", slurm_conf)
        self.policy = self.write_policy("")
        self.write_plugstack(*plugstack)
        self.env = {
            "PATH": PATH,
            "HOME": str(self.work),
            "LANG": "C.UTF-8",
            "SLURM_CONF": str(self.slurm_conf),
            **sanitizers.environment,
        }

    def write(self, name: str, content: str | bytes, mode: int = 0o755) -> Path:
        """A file in `work`, such as a batch script, byte for byte."""
        return _write(self.work / name, content, mode)

    def write_etc(self, name: str, content: str | bytes, mode: int = 0o644) -> Path:
        """A file beside slurm.conf, byte for byte."""
        return _write(self.etc / name, content, mode)

    def write_policy(self, text: str) -> Path:
        """Dedents `text`, and writes it to site-policy.toml beside slurm.conf."""
        return self.write_etc("site-policy.toml", textwrap.dedent(text))

    def write_plugstack(self, *lines: str) -> Path:
        return self.write_etc("plugstack.conf", "".join(f"{line}\n" for line in lines))

    def start(
        self,
        command: Command,
        *,
        env: Mapping[str, str] | None = None,
        user: str | None = None,
        **popen: Any,
    ) -> subprocess.Popen[bytes]:
        """Starts a command, which the caller must end. A string is split as a shell would split it.

        Its environment is `self.env` and `env`, and nothing else. `popen` goes to Popen.
        """
        words = shlex.split(command) if isinstance(command, str) else command
        options = {
            "cwd": self.work,
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "start_new_session": True,
        }
        if user:
            options |= {"user": user, "group": pwd.getpwnam(user).pw_gid, "extra_groups": []}
        return subprocess.Popen(words, env={**self.env, **(env or {})}, **(options | popen))

    def run(
        self,
        command: Command,
        *,
        input: str | bytes | None = None,
        timeout: float = 60,
        check: bool = False,
        **start: Any,
    ) -> Result:
        """Runs a command to its end, with `input` on a pipe. The rest is as for `start`."""
        if input is not None:
            start["stdin"] = subprocess.PIPE
        sent = input.encode() if isinstance(input, str) else input
        with self.start(command, **start) as process:
            try:
                output = process.communicate(sent, timeout)
            except BaseException:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()
                raise
        stdout, stderr = ((each or b"").decode(errors="surrogateescape") for each in output)
        result = Result(process.returncode, stdout, stderr)
        assert not check or result.returncode == 0, (command, result)
        return result
