"""munged, slurmctld and slurmd, with their own key, ports and folder."""

import contextlib
import itertools
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from . import sanitizers, site
from .build import public_folder, slurm_plugins, slurm_program, slurm_release
from .client import Client
from .process import Daemon, free_port, wait_for
from .records import parse_records

_ACTIVE = {"PENDING", "CONFIGURING", "RUNNING", "COMPLETING"}


class Cluster:
    """`with Cluster(...) as cluster:` starts it, and afterwards leaves no process and no file.

    conf       Lines to add to slurm.conf. One replaces the usual line with the same key.
    plugstack  The lines of the daemons' plugstack.conf; see plugin_line.
    files      Files to put beside slurm.conf, such as job_submit.lua or site-policy.toml.
    prolog, epilog  The text of a script for slurmd to run.
    slurmd     False saves time where no job has to run.

    `server` is the Client that shares the daemons' configuration, and `admin` is one with no
    plugin. `controller` and `node` are the Daemons, with `pid`, `alive()` and `output()`.
    `controller_prefix` holds words to put before slurmctld, such as those of with_dev_log.
    """

    def __init__(
        self,
        *,
        conf: Sequence[str] = (),
        plugstack: Sequence[str] = (),
        files: Mapping[str, str] | None = None,
        prolog: str | None = None,
        epilog: str | None = None,
        slurmd: bool = True,
    ) -> None:
        if "JobSubmitPlugins=lua" in conf:
            slurm_plugins("job_submit_lua.so")
        self.folder = public_folder("spolicy-")
        self.controller_port = free_port()
        self.munge_socket = self.folder / "munge.socket"
        self.controller_prefix: Sequence[str | Path] = ()
        self._with_slurmd = slurmd
        self._daemons: list[Daemon] = []
        self._numbers = itertools.count()
        scripts = {name: text for name, text in [("Prolog", prolog), ("Epilog", epilog)] if text}
        lines = [*conf, *(f"{name}={self.folder}/etc/{name}" for name in scripts)]
        usual = site.slurm_conf(self.folder, self.controller_port, free_port())
        self._conf = _overridden(usual, lines)
        self.server = Client(self.folder, self._conf, plugstack)
        self.admin = self.client()
        self.admin.env.pop("LD_PRELOAD", None)  # With no plugin, it needs no sanitizer.
        usual_files = site.daemon_files(self.server.etc, slurm_release())
        for name, text in {**usual_files, **(files or {})}.items():
            self.server.write_etc(name, text)
        for name, text in scripts.items():
            self.server.write_etc(name, text, 0o755)

    def __enter__(self) -> "Cluster":
        try:
            self.start_munge()
            self.start_controller()
            if self._with_slurmd:
                self._start_node()
        except BaseException:
            self.remove()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self._with_slurmd and self.controller.alive():
                self.cancel_jobs()
        finally:
            self.remove()

    def client(
        self,
        *plugstack: str,
        conf: Sequence[str] = (),
        policy: str = "",
        cli_filter: str | None = None,
    ) -> Client:
        """A submitting host with its own plugstack.conf lines, slurm.conf lines and policy.

        `cli_filter` is the text of a cli_filter.lua. With no arguments it is bare Slurm.
        With conf=[f"SlurmctldPort={free_port()}", "MessageTimeout=1"], the controller seems down.
        """
        if cli_filter:
            slurm_plugins("cli_filter_lua.so")
        lines = [*conf, *(["CliFilterPlugins=lua"] if cli_filter else [])]
        folder = self.folder / f"client{next(self._numbers)}"
        client = Client(folder, _overridden(self._conf, lines), plugstack)
        client.write_policy(policy)
        if cli_filter:
            client.write_etc("cli_filter.lua", cli_filter)
        return client

    def add_conf(self, *lines: str) -> None:
        """Adds lines to the slurm.conf of the daemons, of `admin` and of every later client."""
        self._conf = _overridden(self._conf, lines)
        for client in (self.server, self.admin):
            client.write_etc("slurm.conf", self._conf)

    def start_daemon(self, *words: str | Path, env: Mapping[str, str] | None = None) -> Daemon:
        """Runs a foreground server, such as slurmdbd, under this slurm.conf until the end."""
        log = self.folder / f"{Path(words[0]).name}.log"
        daemon = Daemon(words, log, {"SLURM_CONF": str(self.server.slurm_conf), **(env or {})})
        self._daemons.append(daemon)
        return daemon

    def start_munge(self) -> None:
        """`with` calls it. Call it earlier to start slurmdbd before slurmctld."""
        if self.munge_socket.exists():
            return
        key = self.folder / "munge.key"
        key.touch(0o600)
        key.write_bytes(os.urandom(128))
        self.start_daemon(
            "munged",
            "--foreground",
            "--force",
            f"--key-file={key}",
            f"--socket={self.munge_socket}",
            f"--pid-file={self.folder}/munged.pid",
            f"--seed-file={self.folder}/munged.seed",
        ).wait_until(self.munge_socket.exists)

    def start_controller(self, env: Mapping[str, str] | None = None) -> None:
        (self.folder / "state").mkdir(exist_ok=True)
        env = {**sanitizers.environment, **(env or {})}
        words = [*self.controller_prefix, slurm_program("slurmctld"), "-D", "-i"]
        self.controller = self.start_daemon(*words, env=env)
        self.controller.wait_for_port(self.controller_port)
        self.controller.wait_until(lambda: self.admin.run("scontrol show partition").stdout)

    def stop_controller(self) -> None:
        """Jobs survive until start_controller."""
        self.controller.stop()

    def show(self, *what: str | int) -> list[dict[str, str]]:
        """The records of `scontrol show`, such as show("node", HOST)."""
        shown = self.admin.run(["scontrol", "show", *map(str, what)], check=True)
        return parse_records(shown.stdout)

    def job(self, job_id: int | str) -> dict[str, str]:
        """A job's record, such as job(7)["TimeLimit"]. show("job", 7) gives every component."""
        return self.show("job", job_id)[0]

    def job_ids(self) -> list[int]:
        """Every job that the controller has a record of, ended or not."""
        listed = self.admin.run("squeue -h -t all -o %A", check=True)
        return sorted(map(int, listed.stdout.split()))

    def wait(self, job_id: int | str) -> dict[str, str]:
        """Waits for a job to end, and gives its record."""
        wait_for(lambda: self.job(job_id)["JobState"] not in _ACTIVE, f"the end of job {job_id}")
        return self.job(job_id)

    def output(self, job_id: int | str) -> str:
        """Waits for a batch job to end, and gives what it printed."""
        return Path(self.wait(job_id)["StdOut"]).read_text(errors="surrogateescape")

    def cancel_jobs(self) -> None:
        """Ends every job, and waits until this host runs none."""
        if ids := self.admin.run("squeue -h -o %F").stdout.split():
            self.admin.run(["scancel", "--quiet", *set(ids)])
            with contextlib.suppress(TimeoutError):
                wait_for(lambda: not self._runs_a_step(), "steps to end", 10)

    def _runs_a_step(self) -> bool:
        return any(path.is_socket() for path in self.folder.glob("spool/*"))

    def _start_node(self) -> None:
        (self.folder / "spool").mkdir()
        self.node = self.start_daemon(
            slurm_program("slurmd"), "-D", "-N", site.HOST, env=sanitizers.environment
        )
        self.node.wait_until(lambda: self.show("node", site.HOST)[0]["State"] == "IDLE")

    def remove(self) -> None:
        """`with` calls it. It ends every daemon, and removes every file."""
        for daemon in reversed(self._daemons):
            daemon.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


def _overridden(conf: str, lines: Sequence[str]) -> str:
    """Appends `lines` in place of those with the same keys, since Slurm complains of a repeat."""
    keys = {line.partition("=")[0].lower() for line in lines} - {"nodename", "partitionname"}
    kept = [line for line in conf.splitlines() if line.partition("=")[0].lower() not in keys]
    return "".join(f"{line}\n" for line in [*kept, *lines])
