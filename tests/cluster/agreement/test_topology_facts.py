"""The facts that -B and --hint set are those of Slurm's own record, in both gates."""

import json
import re

from harness import USER, built
from support.gated import gated_cluster, rule, rules_in

FACTS = ["sockets_per_node", "cores_per_socket", "threads_per_core"]
NODE = "Sockets=2 CoresPerSocket=4 ThreadsPerCore=2"
REQUESTS = [
    "",
    "--hint=nomultithread",
    "--hint=multithread",
    "--hint=compute_bound",
    "--hint=Memory_Bound",
    "--hint=memory_bound,multithread",
    "--hint=nomultithread,multithread",
    "--hint=memory_bound,compute_bound",
    "--hint=nomultithread --sockets-per-node=2",
    "--hint=compute_bound --cores-per-socket=2",
    "--hint=memory_bound --cores-per-socket=2",
    "--hint=nomultithread --threads-per-core=2",
    "--hint=nomultithread --ntasks-per-core=1",
    "--hint=nomultithread -B 2",
    "-B 2:2:2",
    "-B 1:2",
    "-B '*:2:1'",
    "--threads-per-core=1 -B 2:2:2",
    "-B 2:2:2 --threads-per-core=1",
]


def test_the_facts_are_those_of_the_jobs_record() -> None:
    # The gate shows these warnings to a job that is sent with no plugin.
    policy = "".join(
        rule(f'forbid.{fact} = {count}\nlevel = "warn"', f"{fact}-{count}")
        for fact in FACTS
        for count in (1, 2)
    )
    conf = [f"NodeName=smt NodeAddr=127.1.0.1 State=CLOUD {NODE}", "PartitionName=smt Nodes=smt"]
    cases = [(each, {}) for each in REQUESTS]
    for hint in ("nomultithread", "compute_bound"):
        beside = ["", "--threads-per-core=2", "--sockets-per-node=2"]
        cases += [(each, {"SBATCH_HINT": hint}) for each in beside]
    with gated_cluster(policy, conf=conf) as cluster:
        for options, env in cases:
            line = f"sbatch -H -p smt {options} --wrap true"
            sent = cluster.admin.run(line, user=USER, env=env)
            record = cluster.admin.run(f"scontrol show job {sent.job_id}").stdout
            (levels,) = re.findall(r"ReqB:S:C:T=\d+:\d+:(\S+):(\S+)", record)
            (sockets,) = re.findall(r"Socks/Node=(\S+)", record)
            recorded = {
                fact: int(count)
                for fact, count in zip(FACTS, (sockets, *levels), strict=True)
                if count != "*"
            }
            explained = cluster.admin.run(f"{built('spolicy')} explain --json -- {line}", env=env)
            facts = json.loads(explained.stdout)["components"][0]["facts"]
            assert {fact: facts[fact] for fact in FACTS if fact in facts} == recorded, line
            assert rules_in(sent.stderr) == {f"{f}-{n}" for f, n in recorded.items()}, line
