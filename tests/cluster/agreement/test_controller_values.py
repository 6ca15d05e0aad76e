"""Facts, `cap` and can_run read a value as slurmctld does: they agree with what it allocates.

The nodes exist on paper, so a job gets its allocation and then waits for them to boot. The gate
writes its facts into the job's comment. $SITE_POLICY_SEED is the first seed.
"""

import contextlib
import json
import os
import random
import re
from collections import Counter

import pytest
from differential import spellings
from harness import Client, Cluster, built, plugin_line, slurm_release, wait_for
from harness.records import parse_record
from harness.site import QUICK_SCHEDULER
from support.gated import gated_cluster

NAMES = [f"j{index}" for index in range(40)]
"""One for each job of a round. It is also the name of a licence."""
NODE = "State=CLOUD Sockets=1 CoresPerSocket=256 RealMemory=512000"
CONF = [
    "SelectTypeParameters=CR_Core_Memory",
    f"SchedulerParameters={QUICK_SCHEDULER},default_queue_depth=10000",
    "DefMemPerCPU=10",
    "GresTypes=gpu,fpga",
    "Licenses=" + ",".join(f"{name}:100" for name in NAMES),
    f"NodeName=n[1-120] NodeAddr=127.1.0.[1-120] {NODE} Features=ib "
    "Gres=gpu:a100:8,gpu:v100:8,fpga:4096",
    f"NodeName=d1 NodeAddr=127.1.1.1 {NODE} Features=ib,nvme",
    f"NodeName=h[1-6,01-06],r[1-2]h[1-6,01-06] NodeAddr=127.1.2.[1-36] {NODE}",
    "PartitionName=paper Nodes=n[1-120] Default=YES",
    "PartitionName=hosts Nodes=h[1-6,01-06],r[1-2]h[1-6,01-06]",
]
GRES = """\
NodeName=n[1-120] Name=gpu Type=a100 File=/dev/gpu[0-7]
NodeName=n[1-120] Name=gpu Type=v100 File=/dev/gpu[8-15]
"""
FACTS = {
    **{name: f"job.{name}" for name in ["nodes", "cpus", "mem", "gpus"]},
    "gres.fpga": "job.gres.fpga",
    "licenses": " + ".join(f"job.licenses.{name}" for name in NAMES),
    "array_size": "job.array_size or 0",
    "array_throttle": "job.array_throttle or 0",
    "features": "#job.features",
}
WRITE_FACTS = f"""
[site]
rewrite_in_controller = true

[[rule]]
name = "facts"
set.--comment = {{ lua = "table.concat({{ {", ".join(FACTS.values())} }}, ' ')" }}

[[rule]]
name = "a100"
when.gpu_types = "a100"
set.--network = "a100"
"""
CAN_RUN = '[[rule]]\nname = "can-run"\nrequire.can_run = true\n'
CAP = """
[site]
rewrite_in_controller = true

[[rule]]
name = "cap"
cap = { --gres = "gpu:2", --gpus = 2, --gpus-per-node = 2, --gpus-per-task = 2 }
"""


def paper_cluster(policy: str) -> Cluster:
    return gated_cluster(policy, conf=CONF, files={"gres.conf": GRES})


def rounds(full: bool) -> list[random.Random]:
    first = int(os.environ.get("SITE_POLICY_SEED", 0))
    return [random.Random(first + index) for index in range(10 if full else 1)]


def sbatch(name: str, options: list[str]) -> list[str]:
    return ["sbatch", "-J", name, *options, "--wrap=true"]


def records_of(cluster: Cluster) -> dict[str, str]:
    """The jobs that have an allocation or are held, by name."""
    waiting = "squeue -h -t PD -o %r"
    # Slurm takes a few jobs that it can never start.
    with contextlib.suppress(TimeoutError):
        wait_for(
            lambda: set(cluster.admin.run(waiting).stdout.split()) <= {"JobHeldUser"}, "jobs", 8
        )
    listing = cluster.admin.run("scontrol show job --details", env={"SLURM_BITSTR_LEN": "0"})
    shown = listing.stdout.split("\n\n")
    taken = [each for each in shown if re.search("JobState=CONFIGURING|Reason=JobHeld", each)]
    return {parse_record(each)["JobName"]: each for each in taken}


def gres_given(record: str) -> Counter[str]:
    """The counts on the job's first node, under names such as "gpu:a100"."""
    gres = "".join(re.findall(r" Mem=\d+ GRES=(\S*)", record)[:1])
    found = re.findall(r"(gpu:\w+|fpga)(?::|\(CNT:)(\d+)", gres)
    return Counter({name: int(count) for name, count in found})


def given_by_slurm(cluster: Cluster, record: str) -> dict[str, int]:
    job = parse_record(record)
    if "ArrayJobId" in job:
        ranges = re.findall(r"(\d+)(?:-(\d+))?(?::(\d+))?", job["ArrayTaskId"].partition("%")[0])
        size = sum(len(range(int(a), int(b or a) + 1, int(step or 1))) for a, b, step in ranges)
        return {"array_size": size, "array_throttle": int(job.get("ArrayTaskThrottle", 0))}
    gres = gres_given(record)
    licenses = cluster.admin.run(["scontrol", "show", "licenses", job["JobName"]]).stdout
    given = {
        "nodes": int(job["NumNodes"]),
        "cpus": int(job["NumCPUs"]),
        "mem": int(re.findall(r" Mem=(\d+) ", record)[0]),
        "gpus": gres["gpu:a100"] + gres["gpu:v100"],
        "gres.fpga": gres["fpga"],
        "licenses": int(re.findall(r"Used=(\d+)", licenses)[0]),
    }
    if job["Features"] != "(null)":  # The partition's nodes have only one.
        given["features"] = 1
    return given


def facts_of_command(client: Client, name: str, options: list[str]) -> dict[str, object]:
    explain = [built("spolicy"), "explain", "--json", "--all-facts", "--", *sbatch(name, options)]
    reading = json.loads(client.run(explain).stdout)
    if reading["verdict"] != "accept":
        return {}
    facts = reading["components"][0]["facts"]
    facts["licenses"] = facts.get(f"licenses.{name}")
    facts["features"] = len(facts.get("features", []))
    return {fact: facts.get(fact) or 0 for fact in FACTS}


def differences(reader: str, facts: dict[str, object], given: dict[str, int]) -> list[str]:
    differing = {fact: facts.get(fact) for fact in given if facts.get(fact) != given[fact]}
    if not facts:
        return [f"{reader} refused the job, or gave no facts"]
    return [f"{reader} has {differing}, and Slurm gave {given}"] if differing else []


@pytest.mark.parametrize("kind", [*spellings.OPTIONS, *spellings.FIELDS])
def test_facts_are_what_slurm_allocates(kind: str, full: bool) -> None:
    if kind == "tres-per-task" and slurm_release() < (23, 2):
        pytest.skip("--tres-per-task needs Slurm 23.02 or later")
    is_option = kind in spellings.OPTIONS
    spell = (spellings.OPTIONS | spellings.FIELDS)[kind]
    wrong, compared, sent = [], 0, 0
    for chance in rounds(full):
        cases = {name: spell(chance, name) for name in NAMES}
        with paper_cluster(WRITE_FACTS) as cluster:
            client = cluster.client(policy=CAN_RUN)
            for name, words in cases.items():
                client.run(
                    sbatch(name, words) if is_option else [built("submit_counts"), name, *words]
                )
            for name, record in records_of(cluster).items():
                job, given = parse_record(record), given_by_slurm(cluster, record)
                in_gate = dict(zip(FACTS, map(int, job.get("Comment", "").split()), strict=False))
                found = differences("the gate", in_gate, given)
                if is_option:
                    found += differences(
                        "sbatch", facts_of_command(client, name, cases[name]), given
                    )
                # With no type named, Slurm takes the first that the node has.
                types = re.search(r"TresPer\w+=.*gpu:(01001|a100)[:=][1-9](,|$)", record, re.M)
                if types and gres_given(record)["gpu:a100"] and "Network=a100" not in record:
                    found.append("the gate missed the type a100")
                wrong += [f"{cases[name]}: {each}" for each in found]
                compared += 1
        sent += len(cases)
    print(f"compared {compared} of {sent} jobs")
    assert not wrong, "\n".join(wrong)
    assert compared >= sent / 8, "Slurm took too few"


@pytest.mark.parametrize("gate", ["plugin", "controller"])
def test_a_cap_lowers_just_what_is_above_it(gate: str, full: bool) -> None:
    wrong, lowered = [], 0
    for chance in rounds(full):
        cases = {name: spellings.gpu_option(chance) for name in NAMES}
        with paper_cluster("") as cluster:
            for name, options in cases.items():
                cluster.admin.run(sbatch(name, options))
            plain = records_of(cluster)
            client = (
                cluster.client(plugin_line(), policy=CAP) if gate == "plugin" else cluster.admin
            )
            cluster.server.write_policy(CAP if gate == "controller" else "")
            for name in plain:
                client.run(sbatch(f"capped-{name}", cases[name]))
            records = records_of(cluster)
        for name, record in plain.items():
            asked, given = gres_given(record), gres_given(records.get(f"capped-{name}", ""))
            if not re.search("100", cases[name][-1]):  # Slurm picks the type.
                asked, given = (
                    Counter(gpu=each["gpu:a100"] + each["gpu:v100"], fpga=each["fpga"])
                    for each in (asked, given)
                )
            # The cap is on the sum of all types.
            excess = max(asked.total() - asked["fpga"] - 2, 0)
            lowered += excess > 0
            lost = asked - given
            if not given <= asked or lost["fpga"] or lost.total() != excess:
                wrong.append(f"{cases[name]}: {dict(asked)} became {dict(given)}")
    assert not wrong, "\n".join(wrong)
    assert lowered > 0, "no job was above the cap"
