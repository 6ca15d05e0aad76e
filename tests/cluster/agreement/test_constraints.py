"""Slurm takes every constraint that `add` makes, and gives the job nodes that meet it."""

import itertools
import random
import re

from harness import Cluster, plugin_line, wait_for

POLICY = """
[[rule]]
name = "old-os-unless-asked"
unless.features = "el9"
add.--constraint = "centos79"
"""

FEATURES = ["a", "b", "el90"]
FORMS = [
    "a",
    "el90",
    "a|b",
    "a,b",
    "a&b|el90",
    "(a|b)&el90",
    "centos79|a",
    "[a|b]",
    "el90&[a|b]",
    "[(a&el90)|(b&el90)]",
    "a*2",
    "[a*2]",
    "[a*1&b*1]",
    "[(a|b)*1&el90*1]",
]
NODES_PER_JOB = 3  # One more than any count, which leaves a node to Slurm's choice.


def node_lines(each: int) -> list[str]:
    """Nodes with every set of features, named after them. Slurm prefers those without centos79."""
    names = [*FEATURES, "centos79"]
    kinds = [kind for size in range(1, 5) for kind in itertools.combinations(names, size)]
    hosts = [f"{'-'.join(kind)}-n[1-{each}]" for kind in kinds]
    return [
        *(
            f"NodeName={host} NodeAddr=127.1.{index}.[1-{each}] State=CLOUD"
            f" Features={','.join(kind)} Weight={len(kind) + 10 * ('centos79' in kind)}"
            for index, (host, kind) in enumerate(zip(hosts, kinds, strict=True))
        ),
        f"PartitionName=mixed Nodes={','.join(hosts)}",
    ]


def generated(chance: random.Random) -> str:
    def chain(terms: list[str], joints: str) -> str:
        return terms[0] + "".join(chance.choice(joints) + term for term in terms[1:])

    def term() -> str:
        names = chance.sample(FEATURES, chance.choice([1, 1, 2, 3]))
        return f"({chain(names, '&|')})" if names[1:] else names[0]

    return chance.choice(
        [
            chain([term() for _ in range(chance.randint(1, 4))], "&|,"),
            f"[{term()}|{term()}]",
            f"[{term()}*1&{term()}*1]",
        ]
    )


def meets(expression: str, host: str) -> bool:
    """Slurm's reading, from left to right, of an expression without counts."""
    holds = True
    for joint, term in re.findall(r"([&|,])(\[.*?\]|\(.*?\)|\w+)", "&" + expression):
        value = meets(term[1:-1], host) if term[0] in "[(" else term in host.split("-")
        holds = holds or value if joint == "|" else holds and value
    return holds


def all_meet(expression: str, hosts: list[str]) -> bool:
    if counts := re.findall(r"(\(.*?\)|\w+)\*(\d+)", expression):
        return all(sum(meets(term, host) for host in hosts) >= int(n) for term, n in counts)
    return all(meets(expression, host) for host in hosts)


def test_every_node_has_the_added_feature_and_meets_the_users_constraint(full: bool) -> None:
    chance = random.Random(4)
    constraints = FORMS + [generated(chance) for _ in range(66 if full else 16)]
    with Cluster(slurmd=False, conf=node_lines(len(constraints) * NODES_PER_JOB)) as cluster:
        client = cluster.client(plugin_line("on_error=reject"), policy=POLICY)

        def submit(constraint: str, *options: str) -> int:
            line = ["sbatch", "-pmixed", f"-N{NODES_PER_JOB}", "-C", constraint, "--wrap=true"]
            return client.run([*line, *options]).job_id

        jobs = {submit(constraint): constraint for constraint in constraints}
        wait_for(lambda: not cluster.admin.run("squeue -h -t PD").stdout, "every job to start")
        for record in cluster.show("job"):
            constraint, result = jobs.pop(int(record["JobId"])), record["Features"]
            hosts = cluster.admin.run(["scontrol", "show", "hostnames", record["NodeList"]])
            names = hosts.stdout.split()
            assert len(names) == NODES_PER_JOB
            assert all_meet("centos79", names), (constraint, result, names)
            assert all_meet(constraint, names), (constraint, result, names)
            assert cluster.job(submit(result, "--hold"))["Features"] == result
        assert not jobs


def test_a_constraint_that_cannot_be_extended_is_explained(cluster: Cluster) -> None:
    policy = '[[rule]]\nname = "one-system"\nadd.--constraint = "[el9|centos79]"'
    result = cluster.client(plugin_line(), policy=policy).run("sbatch -C [intel|amd] --wrap true")
    assert result.returncode == 1
    assert "[intel|amd]" in result.stderr and "[one-system]" in result.stderr
