"""The ways by which an ordinary user reaches the controller. Each gives back all that was said."""

import contextlib
import http.client
import json
import shlex
import socket
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harness import Cluster, plugin_line, slurm_program, slurm_release
from support.rest_api import newest_api

from .requests import Request
from .site import USERS


class Log:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._read = 0

    def news(self) -> str:
        with self._path.open("rb") as file:
            file.seek(self._read)
            text = file.read()
        self._read += len(text)
        return text.decode(errors="replace")


class RestServer:
    """One slurmrestd for all of a user's requests, since starting it costs more than they do."""

    def __init__(self, cluster: Cluster, user: str) -> None:
        self._socket = cluster.server.work / f"{user}.socket"
        as_user = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
        as_user += ["--pdeathsig=KILL"]  # A change of user clears the harness's.
        plugins = newest_api() if slurm_release() < (23, 11) else "slurmctld"
        serve = [slurm_program("slurmrestd"), "-a", "rest_auth/local", "-s", plugins]
        daemon = cluster.start_daemon(*as_user, *serve, f"unix:{self._socket}")
        daemon.wait_until(self._socket.exists)
        self._log = Log(daemon.log)

    def post(self, path: str, body: Mapping[str, Any]) -> str:
        self._log.news()  # The servers share one log.
        with contextlib.closing(http.client.HTTPConnection("localhost")) as connection:
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.settimeout(60)
            connection.sock.connect(str(self._socket))
            headers = {"Content-Type": "application/json", "Connection": "close"}
            connection.request("POST", f"/slurm/{newest_api()}/{path}", json.dumps(body), headers)
            return connection.getresponse().read().decode(errors="replace") + self._log.news()


class Routes:
    def __init__(self, cluster: Cluster) -> None:
        self._bare = cluster.client()
        self._hosts = {
            "bare": self._bare,
            "plugin": cluster.client(plugin_line(f"policy={cluster.server.policy}")),
            "forged": cluster.client(plugin_line(name="forged_mark.so")),
        }
        self._rest = {user: RestServer(cluster, user) for user in USERS}
        self._controller = Log(cluster.controller.log)

    def sbatch(self, host: str, user: str, name: str, request: Request) -> str:
        script = "".join(["#!/bin/sh\n", *(f"#SBATCH {each}\n" for each in request.directives)])
        words = ["sbatch", "--hold", f"--job-name={name}", *request.words]
        if host == "forged":
            # A mark starts with the id of the command's session, which the shell leads.
            words = ["sh", "-c", f'MARK="$$ $MARK" exec {shlex.join(words)}']
        result = self._hosts[host].run(words, input=script, env=request.env, user=user)
        return result.stderr + self._controller.news()

    def scontrol(self, user: str, job_id: str, request: Request) -> str:
        """Before Slurm 23.02, only the controller's log has the reason for a refusal."""
        words = ["scontrol", "update", f"JobId={job_id}", *request.words]
        return self._bare.run(words, user=user).stderr + self._controller.news()

    def rest(self, user: str, name: str, request: Request) -> str:
        environment = {"A": "b"} if slurm_release() < (23, 2) else ["A=b"]
        job = {"name": name, "hold": True, "environment": environment}
        job |= {"current_working_directory": "/tmp", **request.body}
        answer = self._rest[user].post("job/submit", {"job": job, "script": "#!/bin/sh\ntrue\n"})
        return answer + self._controller.news()

    def rest_update(self, user: str, job_id: str, request: Request) -> str:
        return self._rest[user].post(f"job/{job_id}", request.body) + self._controller.news()
