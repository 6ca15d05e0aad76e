"""What the tests of spolicy and of the audit lines share."""

import json
import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Client, Daemon, Result, built, wait_for


def spolicy(client: Client, words: str, **run: Any) -> Result:
    return client.run([built("spolicy"), *shlex.split(words)], **run)


def spolicy_json(client: Client, words: str, status: int, **run: Any) -> Any:
    """`words` get --json after the subcommand, and must end with `status`."""
    command, _, rest = words.partition(" ")
    result = spolicy(client, f"{command} --json {rest}", **run)
    assert result.returncode == status, result
    return json.loads(result.stdout)


_OWN_DEV = """
for name in null zero random urandom; do : >"$0/$name" && mount --bind "/dev/$name" "$0/$name"; done
mount --rbind "$0" /dev && exec "$@"
"""


def with_dev_log(client: Client, socket: Path | None) -> list[str | Path]:
    """Words to put before a command, so that its /dev/log is `socket`, or is not there."""
    folder = client.etc.parent / "dev"
    folder.mkdir(exist_ok=True)
    (folder / "log").unlink(missing_ok=True)
    if socket:
        (folder / "log").symlink_to(socket)
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    return ["unshare", "--mount", *as_root, "sh", "-ec", _OWN_DEV, folder]


TEMPLATES = ["FileFormat", "TraditionalFileFormat", "SyslogProtocol23Format"]


@dataclass
class Rsyslog:
    """A real rsyslogd with its default limits, which writes one file in each template."""

    daemon: Daemon
    socket: Path

    def file(self, template: str = "FileFormat") -> Path:
        return self.socket.with_name(template)

    def lines(self, count: int, template: str = "FileFormat") -> list[str]:
        """Waits until there are at least `count`."""
        file = self.file(template)
        wait_for(lambda: file.exists() and file.read_text().count("\n") >= count, "syslog", 20)
        return file.read_text().splitlines()

    def records(self, count: int) -> list[Any]:
        messages = [line.partition("]: ")[2] for line in self.lines(count)]
        return [json.loads(each) for each in messages if not each.startswith("fault: ")]


@contextmanager
def private_rsyslog(folder: Path, templates: Sequence[str] = TEMPLATES) -> Iterator[Rsyslog]:
    folder.mkdir()
    socket = folder / "socket"
    actions = "".join(
        f'user.* action(type="omfile" file="{folder}/{name}" template="RSYSLOG_{name}")\n'
        for name in templates
    )
    conf = folder / "rsyslog.conf"
    conf.write_text(f'module(load="imuxsock" SysSock.Name="{socket}")\n{actions}')
    daemon = Daemon(["rsyslogd", "-n", "-iNONE", "-f", conf], folder / "output", {})
    try:
        daemon.wait_until(socket.exists)
        yield Rsyslog(daemon, socket)
    finally:
        daemon.kill()
