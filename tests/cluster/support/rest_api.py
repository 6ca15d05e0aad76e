"""Sends requests to slurmrestd, which serves one connection on its standard input."""

import functools
import json
import re
from typing import Any

from harness import USER, Cluster, Result, slurm_program, slurm_release
from harness.build import slurm_plugins


@functools.cache
def newest_api() -> str:
    """The latest version of the API that the installed slurmrestd serves."""
    files = " ".join(path.name for path in slurm_plugins("*_v0_0_*.so"))
    return "v0.0." + max(re.findall(r"_v0_0_(\d+)\.so", files))


def post(cluster: Cluster, path: str, body: dict[str, Any]) -> Result:
    """The answer is on standard output, and slurmrestd's log on standard error."""
    sent = json.dumps(body)
    request = (
        f"POST /slurm/{newest_api()}/{path} HTTP/1.1\r\nConnection: close\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(sent)}\r\n\r\n{sent}"
    )
    plugins = newest_api() if slurm_release() < (23, 11) else "slurmctld"
    serve = [
        "sh",
        "-c",
        f'cat | "$0" -a rest_auth/local -s {plugins} | cat',
        slurm_program("slurmrestd"),
    ]
    result = cluster.admin.run(serve, input=request, user=USER)
    assert result.stdout.startswith("HTTP/1.1"), result
    return result


def post_job(cluster: Cluster, time: int | None, gres: str | None, **job: Any) -> str:
    """What slurmrestd answers and logs."""
    job = {"current_working_directory": "/tmp", "hold": True, "environment": ["A=b"], **job}
    old = slurm_release() < (23, 2)
    if old:
        job["environment"] = dict(each.split("=") for each in job["environment"])
    if time:
        job["time_limit"] = time if old else {"set": True, "number": time}
    if gres:
        prefix = "gres:" if slurm_release() < (23, 11) else "gres/"
        job |= {"gres": gres} if old else {"tres_per_node": prefix + gres}
    result = post(cluster, "job/submit", {"job": job, "script": "#!/bin/sh\ntrue\n"})
    return result.stdout + result.stderr
