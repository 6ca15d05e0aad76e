"""slurmctld refuses what the plugin would, from clients that never load the plugin."""

from collections.abc import Iterator

import pytest
from harness import HOST, USER, Cluster, plugin_line, slurm_release
from support.gated import THREE_RULES, gate_log, gated_cluster, refused_by, rules_in
from support.rest_api import post_job

PROJECT = """
[option.project]
value = "CODE"
help = "project to charge"
match = { regex = "[a-z]{2}[0-9]{4}" }

[[rule]]
name = "project"
require.--site-project = true
"""


@pytest.fixture(scope="module")
def running() -> Iterator[Cluster]:
    with gated_cluster(conf=["ScronParameters=enable"], slurmd=True) as cluster:
        yield cluster


@pytest.fixture
def gated(running: Cluster) -> Cluster:
    running.server.write_policy(THREE_RULES)
    return running


@pytest.mark.parametrize("command", ["sbatch -H {} --wrap true", "salloc {} true", "srun {} true"])
@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ("-n 4 -t 20:0:0 --mem 2g", {"time-and-qos"}),
        ("-t 5 -q normal -p cpu,gpu", {"gpu-partition"}),
        ("-t 5 -q normal -p gpu -N 1 --gpus=a100:5", {"gpu-partition"}),
        ("-t 5 -q normal -p gpu -n 2 --gpus-per-task=1", {"typed-gpus"}),
        ("-p gpu --gpus-per-node=8", {"time-and-qos", "gpu-partition", "typed-gpus"}),
        ("-t 5 -q normal -p gpu --gres=gpu:a100:4", set()),
    ],
)
def test_gives_the_plugins_verdict(
    gated: Cluster, command: str, options: str, rules: set[str]
) -> None:
    line = command.format(options)
    if rules:
        assert refused_by(gated.client(plugin_line(), policy=THREE_RULES).run(line)) == rules
    assert refused_by(gated.admin.run(line, user=USER)) == rules


def test_reports_every_problem_with_its_rule_and_hint_and_keeps_no_job(gated: Cluster) -> None:
    jobs = gated.job_ids()
    said = gated.admin.run("sbatch -p gpu --gres=gpu:8 --wrap true", user=USER).stderr
    for words in [
        "--time is required [time-and-qos]",
        "--qos is required [time-and-qos]",
        "The gpu partition is for jobs with 1 to 4 GPUs per node. [gpu-partition]",
        "Add --gres=gpu:a100:1, or use --partition=cpu.",
        "Name a type: 100% of our GPUs have one.",
        "submission failed",
    ]:
        assert words in said
    assert gated.job_ids() == jobs


def test_a_gate_that_makes_no_rewrite_shows_no_warning(gated: Cluster) -> None:
    warning = '[[rule]]\nname = "time"\nrequire.--time = true\nlevel = "warn"'
    gated.server.write_policy(f"site.rewrite_in_controller = false\n{warning}")
    result = gated.admin.run("srun printenv SLURM_JOB_NODELIST", user=USER)
    assert (result.stdout, result.stderr) == (f"{HOST}\n", "")


def test_judges_each_component_of_a_heterogeneous_job(gated: Cluster) -> None:
    line = "sbatch -H -t 5 -q normal : -t 5 -q normal -p gpu {} --wrap true"
    assert refused_by(gated.admin.run(line.format(""))) == {"gpu-partition"}
    assert refused_by(gated.admin.run(line.format("--gres=gpu:a100:1"))) == set()


@pytest.mark.parametrize("command", ["sbatch -H {} --wrap true", "salloc {} true", "srun {} true"])
def test_a_required_site_option_counts(gated: Cluster, command: str) -> None:
    gated.server.write_policy(PROJECT)
    client = gated.client(plugin_line(), policy=PROJECT)
    assert refused_by(client.run(command.format("--site-project=ab1234"))) == set()
    assert refused_by(gated.admin.run(command.format(""))) == {"project"}
    lax = gated.client(plugin_line(), policy='[option.project]\nvalue = "CODE"\nhelp = "any"')
    result = lax.run(command.format("--site-project=none"))
    assert result.returncode != 0 and "--site-project" in result.stderr


def test_an_exemption_by_group_holds(gated: Cluster) -> None:
    exemption = '[[rule]]\nname = "admins"\nwhen.groups = "root"\nexempt = true\n'
    gated.server.write_policy(exemption + THREE_RULES)
    assert refused_by(gated.admin.run("sbatch -H --wrap true")) == set()
    assert refused_by(gated.admin.run("sbatch -H --wrap true", user=USER)) == {"time-and-qos"}


def test_knows_the_submitting_host_and_the_working_directory(gated: Cluster) -> None:
    gated.server.write_policy(
        f'[[rule]]\nname = "here"\nwhen.host = "{HOST}"\nforbid.workdir = {{ glob = "/usr/*" }}'
    )
    assert refused_by(gated.admin.run("sbatch -H -D /usr/lib --wrap true")) == {"here"}
    assert refused_by(gated.admin.run("sbatch -H --wrap true")) == set()


@pytest.mark.program("scrontab")
@pytest.mark.parametrize(
    ("directives", "rules"),
    [
        ("-t 5", {"time-and-qos"}),
        ("-t 5 -q normal -p gpu --gres=gpu:5", {"gpu-partition", "typed-gpus"}),
        ("-t 5 -q normal -p gpu --gres=gpu:a100:1", set()),
    ],
)
def test_judges_scrontab(gated: Cluster, directives: str, rules: set[str]) -> None:
    table = gated.admin.write("table", f"#SCRON {directives}\n0 0 1 1 * true\n")
    jobs, logged = gated.job_ids(), len(gate_log(gated))
    result = gated.admin.run(["scrontab", table], user=USER)
    added = len(gated.job_ids()) - len(jobs)
    gated.admin.run("scrontab -r", user=USER)
    log = "\n".join(gate_log(gated)[logged:])
    assert (rules_in(log), added) == (rules, 0 if rules else 1), result
    assert ("denied" in result.stdout) == bool(rules)


@pytest.mark.parametrize(
    ("time", "gres", "job", "rules"),
    [
        (5, None, {}, {"time-and-qos"}),
        (5, None, {"qos": "normal", "partition": "gpu"}, {"gpu-partition"}),
        (5, "gpu:5", {"qos": "normal", "partition": "gpu"}, {"gpu-partition", "typed-gpus"}),
        (5, "gpu:a100:2", {"qos": "normal", "partition": "gpu"}, set()),
    ],
)
def test_judges_the_rest_api(
    gated: Cluster, time: int, gres: str | None, job: dict[str, str], rules: set[str]
) -> None:
    jobs = set(gated.job_ids())
    answer = post_job(gated, time, gres, **job)
    added = set(gated.job_ids()) - jobs
    assert (rules_in(answer), len(added)) == (rules, 0 if rules else 1), answer
    for job_id in added:
        assert gated.job(job_id)["TresPerNode"].endswith("gpu:a100:2")


def test_only_a_job_that_overcommits_has_fewer_cpus_than_tasks(gated: Cluster) -> None:
    gated.server.write_policy('[[rule]]\nname = "cpus"\nlimit.cpus = { max = 4 }')
    assert refused_by(gated.admin.run("sbatch -H -N1 -n24 --overcommit --wrap true")) == set()
    assert refused_by(gated.admin.run("sbatch -H -N1 -n24 --wrap true")) == {"cpus"}
    if slurm_release() >= (23, 2):  # An earlier API cannot state the least CPUs.
        assert rules_in(post_job(gated, 5, None, tasks=24, minimum_cpus=1)) == {"cpus"}


def test_the_rest_api_gives_a_site_option_in_the_environment(gated: Cluster) -> None:
    gated.server.write_policy(PROJECT)
    jobs = gated.job_ids()
    post_job(gated, 5, None)
    assert gated.job_ids() == jobs
    post_job(gated, 5, None, environment=["SLURM_SITE_PROJECT=ab1234"])
    assert len(gated.job_ids()) == len(jobs) + 1
