"""Runs a command whose port leads to the controller a few times, and then to no answer."""

import signal
import socket
from typing import Any

from harness import Cluster, plugin_line

ENDINGS = [None, signal.SIGINT, signal.SIGTERM]


def run_until_controller_stalls(
    cluster: Cluster, line: str, ending: signal.Signals | None, answers: int, **start: Any
) -> tuple[int, str]:
    """Sends `ending` once a request goes unanswered. Gives the exit status and standard error."""
    with socket.create_server(("127.0.0.1", 0)) as relay:
        relay.settimeout(30)
        conf = [f"SlurmctldPort={relay.getsockname()[1]}", "MessageTimeout=100"]
        with cluster.client(plugin_line(), conf=conf).start(line, **start) as process:
            try:
                for _ in range(answers):
                    _pass_on(relay, cluster.controller_port)
                with relay.accept()[0]:
                    if ending:
                        process.send_signal(ending)
                    errors = process.communicate(timeout=30)[1].decode()
            finally:
                process.kill()
    return process.returncode, errors


def _pass_on(relay: socket.socket, port: int) -> None:
    with relay.accept()[0] as near, socket.create_connection(("127.0.0.1", port)) as far:
        for source, target in [(near, far), (far, near)]:
            size = source.recv(4, socket.MSG_WAITALL)
            target.sendall(size + source.recv(int.from_bytes(size, "big"), socket.MSG_WAITALL))
