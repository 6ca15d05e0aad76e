"""A private cluster whose slurmctld enforces a policy, and how to read what it says."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness import CHECKOUT, USER, Cluster, Result, built, slurm_release

THREE_RULES = """
[[rule]]
name = "time-and-qos"
require.--time = true
require.--qos = true

[[rule]]
name = "gpu-partition"
when.partition = "gpu"
require.gpus_per_node = { min = 1, max = 4 }
message = "The gpu partition is for jobs with 1 to 4 GPUs per node."
hint = "Add --gres=gpu:a100:1, or use --partition=cpu."

[[rule]]
name = "typed-gpus"
forbid.untyped_gpus = true
hint = "Name a type: 100% of our GPUs have one."
"""


def rule(body: str, name: str = "r") -> str:
    return f'[[rule]]\nname = "{name}"\n{body}\n'


def shim(module: Path | None = None) -> str:
    """conf/job_submit.lua, as it is installed for this module."""
    text = (CHECKOUT / "conf/job_submit.lua").read_text()
    path = module or built("site_policy_controller.so")
    return text.replace("/usr/lib/slurm/site_policy_controller.so", str(path))


def gated_cluster(
    policy: str = "",
    *,
    own_lua: str | None = None,
    module: Path | None = None,
    conf: Sequence[str] = (),
    files: Mapping[str, str] | None = None,
    slurmd: bool = False,
) -> Cluster:
    """With `own_lua`, job_submit.lua is a site's own, which runs the shim and then that text."""
    cluster = Cluster(
        conf=["JobSubmitPlugins=lua", *conf],
        files={"site-policy.toml": textwrap.dedent(policy), **(files or {})},
        slurmd=slurmd,
    )
    script = shim(module)
    if own_lua is not None:
        script = f'dofile("{cluster.server.write_etc("shim.lua", script)}")\n{own_lua}\n'
    cluster.server.write_etc("job_submit.lua", script)
    return cluster


def rules_in(text: str) -> set[str]:
    """The rules that a gate's message names."""
    return set(re.findall(r" \[([a-z][\w-]*)\]$", text, re.MULTILINE))


def refused_by(result: Result) -> set[str]:
    """No rule if the command succeeded. One that failed must name a rule."""
    rules = rules_in(result.stderr)
    assert (result.returncode != 0) == bool(rules), result
    return rules


def verdict(cluster: Cluster, options: str = "") -> set[str]:
    """The rules that refuse a job from a host with no plugin."""
    return refused_by(cluster.admin.run(f"sbatch -H {options} --wrap true", user=USER))


def update(cluster: Cluster, job_id: int, change: str, user: str | None = USER) -> set[str]:
    """The rules that refuse it. Slurm 22.05 puts the message in its log, and shows it to nobody."""
    before, logged = cluster.job(job_id), len(cluster.controller.output())
    result = cluster.admin.run(f"scontrol update JobId={job_id} {change}", user=user)
    shown = slurm_release() >= (23, 2)
    rules = rules_in(result.stderr if shown else cluster.controller.output()[logged:])
    assert (result.returncode != 0) == bool(rules), result
    changed = {key for key, value in cluster.job(job_id).items() if before.get(key) != value}
    # The scheduler sets these by itself.
    assert bool(changed - {"AccrueTime", "LastSchedEval", "Scheduler"}) != bool(rules), changed
    return rules


def gate_log(cluster: Cluster) -> list[str]:
    """What the shim has written to slurmctld's log."""
    return re.findall(r"lua: site policy: (.*)", cluster.controller.output())
