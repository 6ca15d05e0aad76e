"""Tables, derived facts, first_fit and the facts that came with them, in both gates."""

import grp
import pwd
import re
from collections.abc import Iterator

import pytest
from harness import CHECKOUT, Client, Cluster, plugin_line
from support.gated import gate_log, refused_by
from support.known_cluster import PHYSICIST, STUDENT, known_cluster
from support.plugin_tools import HERE
from support.spolicy_tools import spolicy, spolicy_json

RECIPES = CHECKOUT / "conf/recipes"
SETTINGS = "site.rewrite_in_controller = true\nsite.look_up_defaults = true\n"
GATES = pytest.mark.parametrize("gate", ["plugin", "controller"])


@pytest.fixture(scope="module")
def known() -> Iterator[Cluster]:
    with known_cluster('site.snapshot = "cluster.snapshot"') as cluster:
        assert spolicy(cluster.server, "snapshot").returncode == 0
        # The gate waits only briefly for a name that it has not seen.
        cluster.server.write_policy(
            '[[rule]]\nname = "r"\nrequire.user = true\nrequire.group = true'
        )
        for user in (PHYSICIST, STUDENT):
            cluster.admin.run("sbatch -H --wrap true", user=user)
        yield cluster


def host_for(
    cluster: Cluster, gate: str, policy: str, files: dict[str, str] | None = None
) -> Client:
    snapshot = f'site.snapshot = "{cluster.server.etc}/cluster.snapshot"\n'
    policy = SETTINGS + snapshot + policy.replace("[site]\nlook_up_defaults = true", "")
    host = cluster.client(
        *([plugin_line("on_error=reject")] if gate == "plugin" else []), policy=policy
    )
    for name, text in (files or {}).items():
        (host if gate == "plugin" else cluster.server).write_etc(name, text)
    cluster.server.write_policy(snapshot if gate == "plugin" else policy)
    return host


def shown(host: Client, line: str, user: str = PHYSICIST) -> str:
    [value] = re.findall("<(.*)>", host.run(line, user=user).stderr)
    return value


def showing(*facts: str) -> str:
    return '[[rule]]\nname = "r"\nmessage = "<{}>"\n'.format(
        " ".join(f"{{{fact}}}" for fact in facts)
    )


@GATES
def test_hours_and_the_top_of_a_range(known: Cluster, gate: str) -> None:
    host = host_for(known, gate, showing("cpu_hours", "gpu_hours", "node_hours", "max_nodes"))
    assert shown(host, "sbatch -N2 -n6 -c2 --gres=gpu:3 -t 50 -a 1-3 --wrap true") == "30 15 5 2"
    assert shown(host, "sbatch -p short --wrap true") == "1 0 1 1"
    assert shown(host, "sbatch --wrap true") == "unlimited 0 unlimited 1"
    host = host_for(known, gate, showing("max_nodes"))
    assert shown(host, "sbatch -N2-8 --wrap true") == "8"
    assert shown(host, "sbatch -N2-8 -n4 --wrap true") == "4"


@GATES
@pytest.mark.parametrize(
    "line",
    [
        "sbatch ./job.sh",
        "sbatch --wrap true",
        "sbatch -J mine -D /tmp -o ./a.out --wrap true",
        "sbatch -e /tmp/a.err job.sh",
        "sbatch",
        "salloc /bin/true",
        "srun /bin/true",
    ],
)
def test_name_and_paths_are_those_that_slurm_gives(known: Cluster, gate: str, line: str) -> None:
    facts = ["name", "output_path", "error_path"] if line.startswith("sbatch") else ["name"]
    host = host_for(known, gate, showing(*facts))
    script = host.write("job.sh", "#!/bin/sh\ntrue\n")
    command, _, rest = line.partition(" ")
    line = f"{command} {'-H' if command == 'sbatch' else HERE} {rest}"
    [said] = re.findall("<(.*)>", host.run(line, input=script.read_text(), user=PHYSICIST).stderr)
    known.server.write_policy("")
    host.write_policy("")
    host.run(line, input=script.read_text(), user=PHYSICIST, check=True)
    job = known.job(known.job_ids()[-1])
    paths = [job["StdOut"], job["StdErr"] or job["StdOut"]] if command == "sbatch" else []
    assert said.replace("%j", job["JobId"]) == " ".join([job["JobName"], *paths]).replace(
        "/./", "/"
    )


@GATES
def test_a_job_may_be_kept_to_one_partition(known: Cluster, gate: str) -> None:
    host = host_for(known, gate, '[[rule]]\nname = "one"\nlimit.partition_count = { max = 1 }')
    for options, refused in [("", False), ("-p cpu,cpu", False), ("-p cpu,long", True)]:
        assert (
            bool(refused_by(host.run(f"sbatch -H {options} --wrap true", user=PHYSICIST)))
            == refused
        )


@GATES
def test_the_primary_group(known: Cluster, gate: str) -> None:
    expected = grp.getgrgid(pwd.getpwnam(PHYSICIST).pw_gid).gr_name
    assert shown(host_for(known, gate, showing("group")), "sbatch --wrap true") == expected


@GATES
def test_a_budget_follows_its_file(known: Cluster, gate: str) -> None:
    rows = '\ufeffBalances\r\n\r\nHours left;Note;ACCOUNT\r\n8;"a;b";Physics\r\n{};;teaching\r\n'
    policy = (RECIPES / "50-budget.toml").read_text()
    host = host_for(known, gate, policy, {"balances.csv": rows.format(2)})
    owner = host if gate == "plugin" else known.server
    line = "sbatch -H -n4 -t 60 --wrap true"
    assert refused_by(host.run(line, user=PHYSICIST)) == set()
    refusal = host.run(line, user=STUDENT).stderr
    assert "This job needs 4 CPU-hours, and teaching has 2 left." in refusal
    assert gate != "plugin" or "hint: Use --time=00:30:00." in refusal
    owner.write_etc("new.csv", rows.format(4)).rename(owner.etc / "balances.csv")
    assert refused_by(host.run(line, user=STUDENT)) == set()


def test_a_broken_table_file_leaves_the_last_good_one_in_the_controller(known: Cluster) -> None:
    policy = (RECIPES / "50-budget.toml").read_text()
    host = host_for(
        known, "controller", policy, {"balances.csv": "account,hours_left\nphysics,1\n"}
    )
    line = "sbatch -H -n4 -t 60 --wrap true"
    assert refused_by(host.run(line, user=PHYSICIST)) == {"budget"}
    logged = len(gate_log(known))
    known.server.write_etc("balances.csv", "account,hours_spent\nphysics,900\nteaching,5\n")
    for _ in range(2):
        assert refused_by(host.run(line, user=PHYSICIST)) == {"budget"}
    [error, consequence] = gate_log(known)[logged:]
    assert "balances.csv:1" in error and "last good policy" in consequence


def test_an_update_is_judged_by_a_table_and_a_derived_fact(known: Cluster) -> None:
    policy = (RECIPES / "50-partition-limits.toml").read_text().split("[[test]]")[0]
    policy += '[fact.cost]\ntype = "count"\nlua = "2 * job.cpu_hours"\n'
    policy += '[[rule]]\nname = "dear"\nlimit.cost = { max = 20 }\n'
    host = host_for(known, "controller", policy)
    job_id = host.run("sbatch -H -t 2:00:00 --wrap true", user=PHYSICIST).job_id
    for change, status in [("Partition=short", 1), ("NumCPUs=6", 1), ("NumCPUs=5", 0)]:
        assert (
            host.run(f"scontrol update JobId={job_id} {change}", user=PHYSICIST).returncode
            == status
        )


def test_check_says_which_fact_of_the_sites_the_controller_cannot_compute(client: Client) -> None:
    client.write_policy("""
        [fact.rate]
        type = "count"
        lua = "tonumber(job.env.RATE)"
        [fact.cost]
        type = "count"
        lua = "job.rate * job.cpus"
        [[rule]]
        name = "dear"
        limit.cost = { max = 5 }
        """)
    reason = spolicy_json(client, "check --controller", 0)["client_only"]["dear"]
    assert reason == "it reads cost, and so env.RATE, which the controller never learns"


ROUTES = """
[[rule]]
name = "route"
default.--partition = { first_fit = ["nosuch", "staff", "short", "bigmem", "huge"] }
[[rule]]
name = "qos"
default.--qos = { first_fit = ["secret", "brief", "strict", "normal"] }
[[rule]]
name = "no-amd-in-bigmem"
when.partition = "bigmem"
forbid.features = "amd"
"""


@GATES
@pytest.mark.parametrize(
    ("options", "user", "partition", "qos"),
    [
        ("-t 30", PHYSICIST, "short", "brief"),
        ("-t 30", STUDENT, "staff", "brief"),
        ("-t 3:00:00", PHYSICIST, "bigmem", "strict"),
        ("-t 30 -c 64", PHYSICIST, "huge", "brief"),
        ("-t 1-0 -p long", PHYSICIST, "long", "normal"),
        ("-t 30 -C amd", PHYSICIST, "cpu", "brief"),
    ],
)
def test_first_fit_goes_by_the_cluster_and_the_checks(
    known: Cluster, gate: str, options: str, user: str, partition: str, qos: str
) -> None:
    host = host_for(known, gate, ROUTES)
    job = known.job(host.run(f"sbatch -H {options} --wrap true", user=user).job_id)
    assert (job["Partition"], job["QOS"]) == (partition, qos)


def test_first_fit_asks_the_controller_where_there_is_no_snapshot(known: Cluster) -> None:
    known.server.write_policy("")
    host = known.client(plugin_line("on_error=reject"), policy=ROUTES)
    job = known.job(host.run("sbatch -H -t 3:00:00 --wrap true", user=PHYSICIST).job_id)
    assert (job["Partition"], job["QOS"]) == ("bigmem", "strict")


@GATES
def test_only_a_user_with_several_accounts_must_name_one(known: Cluster, gate: str) -> None:
    host = host_for(known, gate, (RECIPES / "50-account-if-several.toml").read_text())
    line = "sbatch -H --wrap true"
    assert refused_by(host.run(line, user=PHYSICIST)) == {"choose-account"}
    assert refused_by(host.run(f"{line} -A physics", user=PHYSICIST)) == set()
    assert refused_by(host.run(line, user=STUDENT)) == set()


@GATES
def test_a_note_is_only_information(known: Cluster, gate: str) -> None:
    host = host_for(known, gate, (RECIPES / "50-cost-estimate.toml").read_text())
    result = host.run("sbatch -H -n 50 -t 1-0 --wrap true", user=PHYSICIST, check=True)
    assert result.stderr == "sbatch: note: This job may cost up to 1200 credits. [tell-cost]\n"
