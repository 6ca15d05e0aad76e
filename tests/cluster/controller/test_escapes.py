"""The ways in which an ordinary user might get round a rule in the gate, under default settings."""

import re
from collections.abc import Iterator

import pytest
from harness import USER, Client, Cluster, built, plugin_line, slurm_release, wait_for
from support.gated import gated_cluster, refused_by, rule, update
from support.spolicy_tools import spolicy, spolicy_json

MUST = "must_hold = true\n"
LONG = "when.partition = 'long'\n"


@pytest.fixture(scope="module")
def gated() -> Iterator[Cluster]:
    with gated_cluster(conf=["SelectTypeParameters=CR_Core_Memory", "DefMemPerCPU=100"]) as cluster:
        yield cluster


def verdict(client: Client, options: str = "", **run: object) -> set[str]:
    return refused_by(client.run(f"sbatch -H {options} --wrap true", user=USER, **run))


def submit(cluster: Cluster, options: str = "") -> int:
    return cluster.admin.run(f"sbatch -H {options} --wrap true", user=USER).job_id


@pytest.mark.parametrize(
    ("edit", "options", "undoes", "keeps"),
    [
        ("cap.--mem = '4G'", "--mem=100G", "MinMemoryNode=100000", "MinMemoryNode=2048"),
        ("cap.--time = '1:00:00'", "-t 30", "TimeLimit=61", "TimeLimit=60"),
        ("cap.--nodes = 2", "-N1", "NumNodes=1-3", "NumNodes=2-2"),
        ("cap.--gres = 'gpu:2'", "-p gpu --gres=gpu:1", "Gres=gpu:3", "Gres=gpu:2"),
        ("cap.--gpus-per-node = 2", "-p gpu --gpus-per-node=1", "Gres=gpu:3", "Gres=gpu:2"),
        ("set.--partition = 'long'", "-t 5", "Partition=cpu", "TimeLimit=4"),
        ("set.--mem-per-cpu = '1G'", "", "MinMemoryNode=1024", "JobName=x"),
        ("add.--constraint = 'ib'", "", "Features=amd", "Features=amd&ib"),
        ("add.--constraint = 'ib'", "--prefer=amd", "Prefer=intel", "Prefer=intel&ib"),
        ("unset = ['--exclude']", "", "ExcNodeList=c1", "Comment=x"),
        (LONG + "cap.--time = 60", "-t 600", "Partition=long", "Partition=long TimeLimit=60"),
    ],
)
def test_an_update_cannot_undo_a_rewrite(
    gated: Cluster, edit: str, options: str, undoes: str, keeps: str
) -> None:
    gated.server.write_policy(rule(edit))
    job_id = submit(gated, options)
    assert update(gated, job_id, undoes) == {"r"}
    assert update(gated, job_id, keeps) == set()


def test_a_job_that_is_older_than_a_rewrite_can_be_changed_in_other_ways(gated: Cluster) -> None:
    gated.server.write_policy("")
    job_id = submit(gated, "-t 600")
    gated.server.write_policy(rule("cap.--time = 60"))
    assert update(gated, job_id, "Partition=long") == set()
    gated.server.write_policy(rule("unless.command = 'update'\ncap.--time = 60"))
    assert update(gated, job_id, "TimeLimit=500") == set()


@pytest.mark.parametrize(
    ("limit", "options", "steps"),
    [
        ("cpus = { max = 8 }", "--exclusive", ["Partition=long"]),
        ("cpus = { max = 8 }", "-n16", ["NumCPUs=1", "Partition=long"]),
        ("cpus = { max = 8 }", "-p long -n2", ["CPUsPerTask=4", "NumTasks=8"]),
        ("cpus = { max = 8 }", "-p long -N1-8 --ntasks-per-node=1", ["MinCPUsNode=2"]),
        ("gpus = { max = 2 }", "-p gpu -n8 --ntasks-per-gpu=1", ["Partition=long"]),
        ("nodes = { max = 2 }", "-w c[1-4]", ["Partition=long"]),
        ("mem = { max = '5G' }", "-p bigmem -c4 --mem-per-cpu=4000", ["Partition=long"]),
    ],
)
def test_an_update_is_judged_by_what_lua_does_not_show_of_the_job(
    gated: Cluster, limit: str, options: str, steps: list[str]
) -> None:
    gated.server.write_policy(rule(f"{LONG}limit.{limit}"))
    job_id = submit(gated, f"-t 5 {options}")
    assert [update(gated, job_id, each) for each in steps] == [set()] * (len(steps) - 1) + [{"r"}]


def test_an_update_is_judged_by_the_jobs_site_options(gated: Cluster) -> None:
    policy = "option.project = { value = 'CODE', help = 'h' }\n"
    policy += rule("when.site_project = 'small'\nlimit.time = { max = 60 }")
    gated.server.write_policy(policy)
    host = gated.client(plugin_line(), policy=policy)
    for project, rules in [("small", {"r"}), ("large", set())]:
        job_id = host.run(f"sbatch -H -t 5 --site-project={project} --wrap true", user=USER).job_id
        assert update(gated, job_id, "TimeLimit=90") == rules


@pytest.mark.parametrize("drops", ["Gres=", "Gres=gpu:0"])
def test_an_update_cannot_hide_the_gpus_that_a_job_keeps(gated: Cluster, drops: str) -> None:
    gated.server.write_policy(rule("limit.gpus = { max = 2 }"))
    job_id = submit(gated, "-p gpu --gres=gpu:2")
    assert update(gated, job_id, f"{drops} Comment=x") == set()
    assert gated.job(job_id)["TresPerNode"].endswith("gpu:2")
    assert update(gated, job_id, "NumNodes=3-3") == {"r"}
    assert update(gated, job_id, f"{drops} NumNodes=3-3") == {"r"}
    assert update(gated, job_id, "Gres=gpu:1 NumNodes=2-2") == set()


# Slurm 24.11 ignores the last.
DENIED = ["Priority=9", "Nice=-5", "TimeLimit=30-0", *["NumTasks=0"] * (slurm_release() < (23, 2))]


@pytest.mark.parametrize("denied", DENIED)
def test_an_update_that_slurm_would_stop_part_way_is_refused(gated: Cluster, denied: str) -> None:
    change = f"Partition=long MinMemoryNode=1024 {denied}"
    gated.server.write_policy("")
    job_id = submit(gated, "-t 5 --mem=100G")
    gated.admin.run(f"scontrol update JobId={job_id} {change}", user=USER)
    job = gated.job(job_id)
    assert (job["Partition"], job["MinMemoryNode"]) == ("long", "100G")

    gated.server.write_policy(rule(LONG + "limit.mem = { max = '1G' }"))
    job_id = submit(gated, "-t 5 --mem=100G")
    assert update(gated, job_id, change) == {"r"}
    assert update(gated, job_id, "Partition=long MinMemoryNode=1024 TimeLimit=1-0") == set()


@pytest.mark.parametrize("in_controller", ["true", "false"])
def test_a_rewrite_of_an_option_leaves_the_checks_of_it_on(
    gated: Cluster, in_controller: str
) -> None:
    policy = f"site.rewrite_in_controller = {in_controller}\n"
    policy += rule("default.--time = '2-0'\ndefault.--comment = 'ours'", "defaults")
    policy += rule("limit.--time = { max = '1-0' }\nforbid.--comment = true")
    gated.server.write_policy(policy)
    host = gated.client(plugin_line(), policy=policy)
    assert verdict(gated.admin, "-t 3-0") == verdict(gated.admin, "--comment=x") == {"r"}
    assert verdict(gated.admin) == verdict(host) == verdict(host, "-t 5") == set()

    forger = gated.client(plugin_line(name="forged_mark.so"))
    script = 'MARK="$$ -time" exec sbatch -H -t 3-0 --wrap true'
    assert refused_by(forger.run(["setsid", "--wait", "sh", "-c", script], user=USER)) == {"r"}


def test_a_rewrite_that_only_the_plugin_makes_refuses_no_job_for_it(gated: Cluster) -> None:
    policy = rule("when.os = true\ndefault.--comment = 'ours'", "hidden")
    policy += rule("set.--job-name = '{job_name}!'", "appends") + rule("forbid.--comment = true")
    gated.server.write_policy(policy)
    host = gated.client(plugin_line(), policy=policy)
    job = gated.job(host.run("sbatch -H -J a --wrap true").job_id)
    assert job["Comment"] == "ours"
    assert verdict(gated.admin, "--comment=x") == {"r"}
    assert "forge" in spolicy_json(host, "check --controller", 0)["partly_judged"]["r"]


NUMBER = "require.lua = 'tonumber(job.comment or 0) >= 1000'\n"


def test_a_job_whose_value_makes_lua_fail_is_refused_and_told_which(gated: Cluster) -> None:
    gated.server.write_policy(rule(NUMBER))
    for _ in range(2):
        result = gated.admin.run("sbatch -H --comment=abc --wrap true", user=USER)
        assert refused_by(result) == {"r"} and '"abc"' in result.stderr
    assert verdict(gated.admin, "--comment=1000") == set()
    gated.server.write_policy(rule(NUMBER + "level = 'warn'"))
    assert verdict(gated.admin, "--comment=abc") == set()


def test_an_exemption_that_fails_on_the_jobs_value_does_not_apply(gated: Cluster) -> None:
    exemption = rule(NUMBER.replace("require", "when") + "exempt = true", "large")
    gated.server.write_policy(exemption + rule("limit.time = { max = 60 }"))
    assert "r" in verdict(gated.admin, "-t 90 --comment=abc")
    assert verdict(gated.admin, "-t 90 --comment=1000") == set()


def test_a_rule_that_only_warns_takes_no_time_from_one_that_refuses(gated: Cluster) -> None:
    slow = "require.lua = '(function() while true do end end)()'\nlevel = 'warn'"
    warnings = "".join(rule(slow, f"slow{each}") for each in range(100))
    gated.server.write_policy(warnings + rule("require.lua = 'job.ntasks < 3'"))
    assert verdict(gated.admin, "-p cpu,long -n2") == set()
    assert "r" in verdict(gated.admin, "-p cpu,long -n3")


def test_a_long_list_of_qos_is_capped_or_refused(gated: Cluster) -> None:
    gated.server.write_policy(rule("cap.--time = 60"))
    names = [f"q{each}" for each in range(5000)]
    assert verdict(gated.admin, f"-t 90 -q {','.join(names)}") == {"r"}
    job_id = submit(gated, f"-t 90 -q {','.join(names[:150])} -p cpu,long")
    assert gated.job(job_id)["TimeLimit"] == "01:00:00"


def test_many_variables_to_drop_turn_off_no_check(gated: Cluster) -> None:
    gated.server.write_policy(rule("unset = ['env.OLD_*']", "old") + rule("limit.time.max = 60"))
    few, many = ({f"OLD_{each}": "x" for each in range(count)} for count in (2000, 40_000))
    assert verdict(gated.admin, "-t 90", env=few) == {"r"}
    job_id = gated.admin.run("sbatch -H -t 5 --wrap true", env=few).job_id
    [saved] = gated.folder.glob(f"state/hash.*/job.{job_id}/environment")
    assert b"OLD_" not in saved.read_bytes()
    assert "old" in verdict(gated.admin, "-t 5", env=many)


def test_options_that_are_too_long_to_read_are_refused(gated: Cluster) -> None:
    gated.server.write_policy(rule("limit.time.max = 60"))
    script = gated.admin.write("long.sh", f"#!/bin/sh\n#SBATCH --comment={'x' * 20_000}\n")
    result = gated.admin.run(["sbatch", "-H", "-t", "5", script], user=USER)
    assert (
        refused_by(result) == {"r"} and "--comment" in result.stderr and "16 KiB" in result.stderr
    )


@pytest.mark.parametrize(
    ("fields", "limit"),
    [
        ("min_nodes=1 num_tasks=200", "nodes = { max = 2 }"),
        ("min_nodes=3 max_nodes=3 num_tasks=1", "nodes = { max = 2 }"),
        ("min_cpus=20 ntasks_per_node=2", "cpus = { max = 8 }"),
    ],
)
def test_counts_that_only_the_api_can_send_are_judged(
    gated: Cluster, fields: str, limit: str
) -> None:
    gated.server.write_policy(rule(f"limit.{limit}"))
    sent = gated.admin.run([built("submit_counts"), "held", "priority=0", *fields.split()])
    assert refused_by(sent) == {"r"}


def test_an_update_that_slurm_refuses_cannot_leave_more_cpus_behind(gated: Cluster) -> None:
    gated.server.write_policy(rule("limit.mem = { max = '2G' }"))
    job_id = submit(gated, "-N1 --mem-per-cpu=1G")
    # Slurm 22.05 finds that above the job's maximum, and 24.11 raises the maximum.
    gated.admin.run(f"scontrol update JobId={job_id} ReqNodes=4", user=USER)
    job = gated.job(job_id)
    assert job["NumCPUs"] == job["NumNodes"].partition("-")[0]
    assert update(gated, job_id, "NumNodes=3-3") == set()


def test_no_memory_for_each_cpu_is_all_the_memory_of_a_node(gated: Cluster) -> None:
    gated.server.write_policy(rule("cap.--mem = '4G'"))
    assert update(gated, submit(gated, "--mem=1G"), "MinMemoryCPU=0") == {"r"}


def test_counts_of_features_take_more_nodes_than_the_job_has_tasks(gated: Cluster) -> None:
    gated.server.write_policy(rule("limit.nodes = { max = 2 }"))
    assert verdict(gated.admin, "-n1 -C el9*3") == {"r"}
    assert verdict(gated.admin, "-n1 -C el9*2") == set()


def test_tasks_typed_beside_tasks_per_gpu_count_as_slurm_allocates_them(gated: Cluster) -> None:
    job = "sbatch --test-only -p gpu -n6 --ntasks-per-gpu=2 -G2 --wrap true"
    gated.server.write_policy("")
    [cpus] = re.findall(r"using (\d+) processors", gated.admin.run(job).stderr)
    for most, rules in [(int(cpus), set()), (int(cpus) - 1, {"r"})]:
        policy = rule(f"limit.cpus = {{ max = {most} }}")
        assert refused_by(gated.client(plugin_line(), policy=policy).run(job, user=USER)) == rules
        gated.server.write_policy(policy)
        assert refused_by(gated.admin.run(job.replace("--test-only", "-H"), user=USER)) == rules


def test_the_cpus_and_nodes_that_a_jobs_memory_takes_are_counted() -> None:
    conf = ["SelectTypeParameters=CR_Core_Memory", "MaxMemPerCPU=40000"]
    with gated_cluster(conf=conf, slurmd=True) as cluster:
        for options, fact, field in [
            ("--mem=100000", "cpus", "NumCPUs"),
            ("-n2 --mem-per-cpu=50000", "cpus", "NumCPUs"),
            ("-n7 --mem-per-cpu=40000", "nodes", "NumNodes"),
        ]:
            cluster.server.write_policy("")
            job_id = cluster.admin.run(f"sbatch {options} --wrap 'sleep 60'").job_id
            wait_for(lambda n=job_id: cluster.job(n)["JobState"] != "PENDING", "an allocation")
            count = int(cluster.job(job_id)[field])
            cluster.cancel_jobs()
            for bound, rules in [("max", set()), ("below", {"r"})]:
                cluster.server.write_policy(rule(f"limit.{fact}.{bound} = {count}"))
                assert count > 2 and verdict(cluster.admin, options) == rules, (options, count)


def test_must_hold_refuses_when_the_snapshot_or_the_table_is_missing() -> None:
    table = "table.bank = { key = 'account', columns = { left = 'count' }, file = 'none.csv' }\n"
    site = f"site.snapshot = 'none'\n{table}"
    fits = "when.comment = 'fits'\nrequire.can_run = true\n"
    budget = "when.comment = 'paid'\nlimit.cpus = { max = '{bank.left}' }\n"
    with gated_cluster(site + rule(fits, "fits") + rule(budget, "paid")) as cluster:
        assert verdict(cluster.admin, "--comment=fits") == set()
        assert verdict(cluster.admin, "--comment=paid") == set()
        policy = site + rule(fits + MUST, "fits") + rule(budget + MUST, "paid")
        cluster.server.write_policy(policy)
        assert verdict(cluster.admin, "--comment=fits") == {"fits"}
        assert verdict(cluster.admin, "--comment=paid") == {"paid"}
        assert verdict(cluster.admin, "--comment=other") == set()
        host = cluster.client(plugin_line(), policy=policy)
        result = host.run("sbatch --site-check --comment=paid --wrap true")
        assert result.returncode == 1 and "none.csv" in result.stdout


@pytest.mark.parametrize(
    ("body", "way_round"),
    [
        ("forbid.script = { glob = '*rm*' }", "script"),
        ("limit.array_throttle = { max = 10 }", "ArrayTaskThrottle"),
        ("set.env.A = 'b'", "only in a batch job"),
        ("when.command = 'sbatch'\nlimit.time = { max = 60 }", "scontrol update"),
    ],
)
def test_check_and_install_fail_on_a_rule_that_must_hold_and_cannot(
    bare: Client, body: str, way_round: str
) -> None:
    draft = bare.write("draft.toml", rule(MUST + body))
    for command in ("check", "install"):
        result = spolicy(bare, f"{command} {draft}")
        assert result.returncode == 1 and way_round in result.stdout
    bare.write_policy(draft.read_text())
    assert way_round in spolicy(bare, "doctor").stdout


def test_doctor_fails_if_a_rule_must_hold_and_the_gate_is_off(
    client: Client, gated: Cluster
) -> None:
    def errors(host: Client) -> list[str]:
        host.write_policy(rule(MUST + "limit.time = { max = 60 }"))
        return [each for each in spolicy(host, "doctor").stdout.splitlines() if "must hold" in each]

    [error] = errors(client)
    assert error.startswith("error:") and "gate is off" in error
    assert errors(gated.client(plugin_line())) == errors(gated.server) == []


def test_check_names_the_limit_that_closes_a_cap(bare: Client) -> None:
    cap = rule("cap.--mem = '4G'\nlevel = 'warn'")
    bare.write_policy(cap)
    result = spolicy(bare, "check --strict --controller")
    assert result.returncode == 1 and 'limit.mem = { max = "4G" }' in result.stdout
    assert "enforces every rule" not in result.stdout
    bare.write_policy(cap + rule('limit.mem = { max = "4G" }', "closes"))
    assert "enforces every rule" in spolicy(bare, "check --strict --controller", check=True).stdout
    bare.write_policy("site.mode = 'audit'\n" + bare.policy.read_text())
    assert "enforces every rule" not in spolicy(bare, "check --controller").stdout
