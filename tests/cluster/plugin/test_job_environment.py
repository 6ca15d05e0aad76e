"""set.env, default.env and unset reach the job in each command, whatever --export says."""

import pytest
from harness import CHECKOUT, SLURM, USER, Client, Cluster, slurm_release
from support.plugin_tools import COMMANDS, HERE, skip_if_slurm_lacks, variables

POLICY = """
[[rule]]
name = "variables"
unset = ["env.DROP_*"]
set.env.FIXED = "{comment}"
default.env.THREADS = "{cpus_per_task}"
default.env.OWN = "ours"
"""
TEXT = "a, 'b' $(c) %s=d"
GIVEN = {"FIXED": "theirs", "OWN": "theirs", "DROP_1": "x", "KEPT": "y"}
NAMES = ["FIXED", "THREADS", "OWN", "DROP_1", "DROP_2", "KEPT"]


def seen_by_job(
    client: Client, cluster: Cluster, command: str, *options: str, program: str = "/usr/bin/env"
) -> dict[str, str]:
    words = [command, HERE, "-c2", f"--comment={TEXT}", *options]
    if command == "sbatch":
        # Under --export, Slurm runs the user's login shell, and USER has none.
        result = client.run([*words, f"--wrap={program}"], env=GIVEN)
        printed = cluster.output(result.job_id)
    else:
        printed = client.run([*words, program], env=GIVEN, user=USER, check=True).stdout
    return {name: text for name, text in variables(printed).items() if name in NAMES}


@pytest.mark.parametrize("command", COMMANDS)
def test_holds_in_each_command(client: Client, cluster: Cluster, command: str) -> None:
    client.write_policy(POLICY)
    seen = seen_by_job(client, cluster, command)
    assert seen == {"FIXED": TEXT, "THREADS": "2", "OWN": "theirs", "KEPT": "y"}


@pytest.mark.parametrize("command", ["sbatch", "srun"])
@pytest.mark.parametrize(
    ("export", "others"),
    [
        ("NONE", {"OWN": "ours"}),
        ("OWN", {"OWN": "theirs"}),
        ("FIXED=mine,OWN=mine,DROP_2=z,DROP_1", {"OWN": "mine"}),
        ("ALL,FIXED=mine,DROP_2=z", {"OWN": "theirs", "KEPT": "y"}),
    ],
)
def test_holds_under_export(
    client: Client, cluster: Cluster, command: str, export: str, others: dict[str, str]
) -> None:
    client.write_policy(POLICY)
    seen = seen_by_job(client, cluster, command, f"--export={export}")
    assert seen == {"FIXED": TEXT, "THREADS": "2", **others}


def test_holds_under_export_file(client: Client, cluster: Cluster) -> None:
    client.write("variables", "FIXED=mine\0OWN=mine\0")
    skip_if_slurm_lacks("--export-file")
    # Slurm 26.05 itself loses the file's variables.
    plain = seen_by_job(client, cluster, "sbatch", "--export-file=variables")
    client.write_policy(POLICY)
    seen = seen_by_job(client, cluster, "sbatch", "--export-file=variables")
    assert seen == {"FIXED": TEXT, "THREADS": "2", "OWN": plain.get("OWN", "ours")}


@pytest.mark.parametrize(
    "option",
    ["--export-file=variables", "--export-file=7 7<variables", "--export-file=<(cat variables)"],
)
def test_unset_drops_what_an_export_file_holds(
    client: Client, cluster: Cluster, option: str
) -> None:
    skip_if_slurm_lacks("--export-file")
    held = "DROP_2=z\0OWN=mine\0KEPT=a b\0SLURM_NTASKS=1\0"
    client.write("variables", held)
    client.write_policy(POLICY.replace('"env.DROP_*"', '"env.DROP_*", "env.SLURM_NTASKS"'))
    line = f"sbatch {HERE} -n1 -c2 --comment=c --export=ALL {option} --wrap=/usr/bin/env"
    seen = variables(cluster.output(client.run(["bash", "-c", line], env=GIVEN).job_id))
    assert {name: seen[name] for name in NAMES if name in seen} == {
        "FIXED": "c",
        "THREADS": "2",
        "OWN": "mine",
        "KEPT": "a b",
    }
    assert seen["SLURM_NTASKS"] == "1", "Slurm sets it afresh"
    assert (client.work / "variables").read_text() == held
    checked = client.run(["bash", "-c", line.replace("sbatch", "sbatch --site-check")]).stdout
    assert "drops $DROP_2" in checked and "$OWN" not in checked


def test_a_step_gets_them_and_the_script_may_change_them(client: Client, cluster: Cluster) -> None:
    client.write_policy(POLICY)
    step = f"{SLURM}/bin/srun /usr/bin/env"
    seen = seen_by_job(client, cluster, "sbatch", "--export=NONE", program=step)
    assert seen == {"FIXED": TEXT, "THREADS": "2", "OWN": "ours"}
    changed = f"export FIXED=later; unset THREADS; {step}"
    seen = seen_by_job(
        client,
        cluster,
        "sbatch",
        "--export=ALL,OWN=1",
        program=changed.replace("/usr/bin/env", "--export=ALL /usr/bin/env"),
    )
    assert seen["FIXED"] == "later"
    assert seen_by_job(client, cluster, "sbatch", program=changed) == {
        "FIXED": "later",
        "OWN": "theirs",
        "KEPT": "y",
    }


def test_a_nested_job_gets_its_own_default(client: Client, cluster: Cluster) -> None:
    client.write_policy(POLICY)
    child = f"SLURM_CONF={client.slurm_conf} sbatch {HERE} --parsable -c1 --wrap 'printenv THREADS'"
    parent = client.run(["sbatch", HERE, "-c4", f"--wrap={child}"], user=USER).job_id
    assert cluster.output(int(cluster.output(parent))) == "1\n"


def test_a_dropped_variable_is_no_option_of_srun(client: Client) -> None:
    line = f"srun {HERE} echo task"
    client.write_policy('[[rule]]\nname = "r"\nunset = ["env.SLURM_NT*", "env.SLURM_C*F"]')
    assert client.run(line, env={"SLURM_NTASKS": "2"}).stdout == "task\n"
    client.write_policy("")
    assert client.run(line, env={"SLURM_NTASKS": "2"}).stdout == "task\n" * 2


def test_the_recipe_lets_a_nested_job_run_its_steps(client: Client, cluster: Cluster) -> None:
    parent = {"SLURM_JOB_ID": "1", "SLURM_MEM_PER_CPU": "5", "SLURM_NTASKS": "64"}
    line = f"sbatch {HERE} --mem=100M --wrap 'srun echo ran'"
    assert "ran" not in cluster.output(client.run(line, env=parent).job_id).split()
    client.write_policy((CHECKOUT / "conf/recipes/40-clean-nested-jobs.toml").read_text())
    assert cluster.output(client.run(line, env=parent).job_id) == "ran\n"


def test_the_recipe_keeps_an_array_and_its_gpus_from_a_nested_job(
    client: Client, cluster: Cluster
) -> None:
    def output_of_child(options: str = "") -> str:
        script = '#!/bin/sh\necho "index=$SLURM_ARRAY_TASK_ID gpus=$SLURM_GPUS"\nsrun echo ran\n'
        client.write("child.sh", script)
        child = f"SLURM_CONF={client.slurm_conf} sbatch --parsable {HERE} {options} child.sh"
        parent = client.run(f"sbatch {HERE} -a 7 -G 1 -o parent.out --wrap '{child}'").job_id
        cluster.wait(parent)
        return cluster.output(int((client.work / "parent.out").read_text()))

    before = output_of_child().splitlines()
    assert "index=7 gpus=1" in before and "ran" not in before
    client.write_policy((CHECKOUT / "conf/recipes/40-clean-nested-jobs.toml").read_text())
    assert output_of_child() == "index= gpus=\nran\n"
    assert output_of_child("-a 3 -G 2 -o child.out") == "index=3 gpus=2\nran\n"


def test_the_recipe_gives_a_step_the_cpus_of_its_job(client: Client, cluster: Cluster) -> None:
    def cpus_of_steps() -> list[str]:
        show = 'scontrol -o show step $SLURM_JOB_ID.$SLURM_STEP_ID | grep -o " CPUs=[0-9]*"'
        client.write("show.sh", f"#!/bin/sh\n{show}\n")
        steps = "srun --exact ./show.sh; srun -c1 ./show.sh"
        job_id = client.run(f"sbatch {HERE} -n1 -c4 --wrap '{steps}'").job_id
        return cluster.output(job_id).split()

    own, smaller = cpus_of_steps()
    assert (own == "CPUs=4") == (slurm_release() >= (23, 11))
    client.write_policy((CHECKOUT / "conf/recipes/40-srun-inherits-cpus.toml").read_text())
    assert cpus_of_steps() == ["CPUs=4", smaller]


def test_audit_mode_changes_nothing(client: Client, cluster: Cluster) -> None:
    client.write_policy('site.mode = "audit"\n' + POLICY)
    assert seen_by_job(client, cluster, "srun") == GIVEN
