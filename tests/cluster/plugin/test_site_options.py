"""--site-NAME, --site-rules and --site-check."""

import pytest
from harness import Client, Cluster, plugin_line, wait_for
from support.plugin_tools import (
    COMMANDS,
    HERE,
    NEEDS_TIME,
    job_line,
    refused_by,
    skip_if_slurm_lacks,
    variables,
)

OPTIONS = """
[option.project]
value = "CODE"
help = "project to charge this job to"
match = { regex = "[a-z]{2}[0-9]{4}" }

[option.cost-centre]
value = "NAME"
help = "who pays"

[option.scratch]
help = "make a scratch folder"
"""

NEEDS_PROJECT = OPTIONS + '[[rule]]\nname = "project"\nrequire.--site-project = true\n'

ENV = "/usr/bin/env"


def site_values(printed: str) -> dict[str, str]:
    return {name: text for name, text in variables(printed).items() if name.startswith("SITE_")}


def run_env(cluster: Cluster, client: Client, command: str, options: str) -> str:
    if command == "sbatch":
        return cluster.output(client.run(f"sbatch {HERE} {options} --wrap {ENV}").job_id)
    return client.run(f"{command} {HERE} {options} {ENV}", check=True).stdout


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("env", [{}, {"SLURM_JOB_ID": "1"}])
def test_help_shows_the_options(client: Client, command: str, env: dict[str, str]) -> None:
    client.write_policy(OPTIONS)
    shown = client.run([command, "--help"], env=env, check=True).stdout
    for text in ["--site-project=CODE", "project to charge", "--site-rules", "--site-check"]:
        assert text in shown


@pytest.mark.parametrize("command", COMMANDS)
def test_a_value_is_checked(client: Client, command: str) -> None:
    client.write_policy(OPTIONS)
    result = client.run(job_line(command, "--site-project=nonsense"))
    assert result.returncode == 1
    assert "--site-project" in result.stderr
    assert "with site policy" in result.stderr


@pytest.mark.parametrize(
    ("command", "export"),
    [
        *((command, "") for command in COMMANDS),
        ("sbatch", "--export=NIL"),
        ("sbatch", "--export-file=exported"),
        ("srun", "--export=NONE"),
    ],
)
def test_values_reach_the_job(client: Client, cluster: Cluster, command: str, export: str) -> None:
    skip_if_slurm_lacks(export)
    client.write_policy(OPTIONS)
    client.write("exported", "A=1\0")
    options = f"{export} --site-proj ab1234 --site-scratch '--site-cost-centre=a \"b\" $c %s'"
    assert site_values(run_env(cluster, client, command, options)) == {
        "SITE_PROJECT": "ab1234",
        "SITE_SCRATCH": "1",
        "SITE_COST_CENTRE": 'a "b" $c %s',
    }


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "source", ['default = "ab1234"', '[[rule]]\nname = "fill"\nset.--site-project = "ab1234"']
)
def test_a_value_from_the_policy_gives_the_same_job_as_a_typed_one(
    client: Client, cluster: Cluster, command: str, source: str
) -> None:
    def ours(options: str) -> dict[str, str]:
        found = variables(run_env(cluster, client, command, options))
        return {name: text for name, text in found.items() if "SITE" in name.upper()}

    declared = '[option.project]\nvalue = "CODE"\nhelp = "project"\n'
    client.write_policy(declared)
    typed = ours("--site-project=ab1234")
    client.write_policy(declared + source)
    assert ours("") == typed
    assert typed["SITE_PROJECT"] == "ab1234"


def test_values_reach_prolog_and_epilog_and_the_daemons_log_nothing() -> None:
    hook = '#!/bin/sh\necho "$SPANK_SITE_PROJECT" >> "$(dirname "$0")/../work/$(basename "$0")"\n'
    with Cluster(plugstack=[plugin_line("policy=/missing")], prolog=hook, epilog=hook) as cluster:
        policy = OPTIONS + '[[rule]]\nname = "time"\ndefault.--time = 5'
        client = cluster.client(plugin_line(), policy=policy)
        script = "#!/bin/sh\n#SBATCH --site-project=aa0001\n"
        client.run(f"sbatch {HERE}", input=script, check=True)
        client.run(f"srun {HERE} --site-project=aa0002 --site-cost-centre=x true", check=True)
        client.run(f"salloc {HERE} --site-project=aa0003 srun true", check=True)
        for name in ["Prolog", "Epilog"]:
            log = cluster.server.work / name
            wait_for(lambda log=log: log.exists() and len(log.read_text().split()) == 3, name)
            assert sorted(log.read_text().split()) == ["aa0001", "aa0002", "aa0003"]
        assert "site_policy" not in cluster.node.output()


def test_a_nested_submission_inherits_nothing(client: Client, cluster: Cluster) -> None:
    client.write_policy(OPTIONS + '[[rule]]\nname = "time"\ndefault.--time = 5\n')
    nested = f"sbatch {HERE} --parsable --wrap {ENV}"
    outer = client.run(["sbatch", HERE, "--site-project=ab1234", "--wrap", nested]).job_id
    printed = cluster.output(int(cluster.output(outer)))
    assert "SLURM_JOB_ID" in printed
    assert "SITE_" not in printed.upper()


@pytest.mark.parametrize("nested", ["sbatch --wrap true", "env -u SLURM_JOB_ID srun true"])
def test_a_parents_option_does_not_satisfy_a_rule(client: Client, nested: str) -> None:
    client.write_policy(NEEDS_PROJECT)
    result = client.run(f"salloc {HERE} --site-project=ab1234 env -u SLURM_JOBID {nested}")
    assert refused_by(result) == ["project"]


def test_slurms_own_variable_for_an_option_is_not_typed(client: Client) -> None:
    client.write_policy(NEEDS_PROJECT)
    env = {"SLURM_SPANK__SLURM_SPANK_OPTION_site_policy_site_project": "ab1234"}
    assert refused_by(client.run(job_line("sbatch", ""), env=env)) == ["project"]


def test_a_step_keeps_its_jobs_value_and_takes_the_option(client: Client) -> None:
    client.write_policy(NEEDS_PROJECT)
    steps = f"srun --export=NONE {ENV} && srun --site-project=other {ENV}"
    result = client.run(["salloc", HERE, "--site-project=ab1234", "sh", "-c", steps], check=True)
    assert result.stdout.splitlines().count("SITE_PROJECT=ab1234") == 2


@pytest.mark.parametrize("command", COMMANDS)
def test_site_rules_and_site_check_submit_nothing(
    client: Client, cluster: Cluster, command: str
) -> None:
    client.write_policy(NEEDS_TIME + '[[rule]]\nname = "comment"\ndefault.--comment = "x"')
    before = cluster.job_ids()
    assert "needs-time" in client.run([command, "--site-rules"], check=True).stdout
    refused = client.run(job_line(command, "--site-check"))
    assert refused.returncode == 1
    assert "--time is required" in refused.stdout
    assert "00:05:00" in client.run(job_line(command, "--site-check -t5"), check=True).stdout
    assert cluster.job_ids() == before


def test_site_check_works_as_a_directive(client: Client, cluster: Cluster) -> None:
    client.write_policy('[[rule]]\nname = "comment"\ndefault.--comment = "filled"')
    before = cluster.job_ids()
    assert "filled" in client.run("sbatch", input="#!/bin/sh\n#SBATCH --site-check\n").stdout
    assert cluster.job_ids() == before


def test_mode_off_keeps_the_options_and_judges_nothing(client: Client) -> None:
    client.write_policy(f'site.mode = "off"\n{OPTIONS}{NEEDS_TIME}')
    result = client.run(f"srun {HERE} --site-project=nonsense {ENV}", check=True)
    assert (site_values(result.stdout), result.stderr) == ({"SITE_PROJECT": "nonsense"}, "")


@pytest.mark.parametrize(
    "policy", ["[option.project", '[option.project]\nhelp = "a"\nvaleu = "CODE"']
)
def test_a_broken_policy_still_takes_site_options(
    client: Client, cluster: Cluster, policy: str
) -> None:
    client.write_policy(policy)
    client.write("job.sh", f"#!/bin/sh\n#SBATCH --site-project=ab1234 --site-tier gold\n{ENV}\n")
    job_id = client.run(f"sbatch {HERE} --site-cost-centre=x --site-scratch job.sh").job_id
    assert site_values(cluster.output(job_id)) == {
        "SITE_PROJECT": "ab1234",
        "SITE_TIER": "gold",
        "SITE_COST_CENTRE": "x",
        "SITE_SCRATCH": "1",
    }
    for command in ["salloc", "srun"]:
        printed = run_env(cluster, client, command, "--site-project=ab1234")
        assert site_values(printed) == {"SITE_PROJECT": "ab1234"}
