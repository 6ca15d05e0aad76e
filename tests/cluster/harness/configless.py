"""A host that gets Slurm's configuration from the controller."""

import pwd
import shlex
import unittest
from collections.abc import Mapping
from pathlib import Path

from . import sanitizers
from .build import slurm_conf_folder, slurm_program
from .client import USER, Result
from .cluster import Cluster
from .site import HOST

ENABLE_CONFIGLESS = "SlurmctldParameters=enable_configless"

# $1 is where this Slurm would find a site's own slurm.conf.
_OWN_FOLDERS = """
if [ -d "$1" ]; then mount --bind "$0/etc" "$1"; fi
mount --bind "$0/etc" /etc/slurm && mount --bind "$0/run" /run && shift && exec "$@"
"""


class ConfiglessHost:
    """Its daemons and commands see `etc` as /etc/slurm and `run` as /run, never the machine's.

    The cluster needs ENABLE_CONFIGLESS and slurmd=False.
    """

    def __init__(self, cluster: Cluster) -> None:
        if not Path("/etc/slurm").is_dir():
            raise unittest.SkipTest("needs a folder /etc/slurm, to mount its own over")
        self._cluster = cluster
        self._client = cluster.client()
        self._server = f"127.0.0.1:{cluster.controller_port}"
        # Without this variable, a command that finds no slurm.conf would look in DNS.
        self._client.env["SLURM_CONF_SERVER"] = self._server
        del self._client.env["SLURM_CONF"]
        folder = self._client.work.parent / "host"
        self.etc, self.run_folder = folder / "etc", folder / "run"
        self.etc.mkdir(parents=True)
        # Until Slurm has its configuration, it looks for munged in the usual place.
        (self.run_folder / "munge").mkdir(parents=True)
        (self.run_folder / "munge/munge.socket.2").symlink_to(cluster.munge_socket)
        self._prefix = [
            "unshare",
            "--mount",
            "sh",
            "-ec",
            _OWN_FOLDERS,
            folder,
            slurm_conf_folder(),
        ]

    def start_slurmd(self) -> None:
        words = [*self._prefix, "slurmd", "-D", "-N", HOST, f"--conf-server={self._server}"]
        slurmd = self._cluster.start_daemon(*words, env=sanitizers.environment)
        slurmd.wait_until(lambda: self._cluster.show("node", HOST)[0]["State"] == "IDLE")

    def start_sackd(self, runtime_directory: str) -> Path:
        """Gives the folder under `run_folder` that holds its cache, `conf`.

        Before Slurm 25.05 that is `slurm`, whatever RUNTIME_DIRECTORY says.
        """
        for name in ("slurm", runtime_directory):
            (self.run_folder / name).mkdir(parents=True, exist_ok=True)
        words = [*self._prefix, slurm_program("sackd"), "-D", f"--conf-server={self._server}"]
        env = {"RUNTIME_DIRECTORY": f"/run/{runtime_directory}"}
        sackd = self._cluster.start_daemon(*words, env=env)
        sackd.wait_until(lambda: "running" in sackd.output())
        return next(self.run_folder.glob("**/conf/slurm.conf")).parents[1]

    def run(
        self, command: str, *, user: str = USER, env: Mapping[str, str] | None = None
    ) -> Result:
        group = pwd.getpwnam(user).pw_gid
        as_user = ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups"]
        return self._client.run([*self._prefix, *as_user, *shlex.split(command)], env=env)
