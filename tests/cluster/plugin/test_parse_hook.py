"""One test for each undocumented behaviour of Slurm that the plugin's parse_hook.cpp relies on."""

import re

import pytest
from harness import Client, Cluster, wait_for
from support.plugin_tools import COMMANDS, job_line, skip_if_slurm_lacks
from support.rewrite_bench import Bench, Job

CAP_TIME = '[[rule]]\nname = "cap"\ncap.--time = 5'


@pytest.mark.parametrize("command", COMMANDS)
def test_swapping_a_word_of_argv_lets_a_rewrite_beat_the_command_line(
    client: Client, cluster: Cluster, command: str
) -> None:
    client.write_policy(CAP_TIME)
    client.run(job_line(command, "-t 60").replace(" ", " --comment=first-word ", 1), check=True)
    record = cluster.job(cluster.job_ids()[-1])
    assert record["TimeLimit"] == "00:05:00", (
        f"swapping a word of argv no longer calls the hook from inside {command}'s getopt loop"
    )
    assert record.get("Comment") == "first-word", "the swapped word of argv was not put back"


@pytest.mark.parametrize("export", ["", "--export-file=exported-a"])
def test_a_256_kib_value_hides_the_hooks_variable_from_the_job(
    cluster: Cluster, export: str
) -> None:
    skip_if_slurm_lacks(export)
    job = Job("sbatch", export, "#SBATCH -t 60\n#SBATCH hetjob\n#SBATCH -t 60")
    outcome = Bench(cluster).rewritten(job, "cap.--time = 5")
    assert not [name for name in outcome.environment if "site_check" in name], (
        "a 256 KiB value no longer keeps sbatch from copying the hook's variable into the job"
    )
    assert [record["TimeLimit"] for record in outcome.records] == ["00:05:00"] * 2, (
        "the hook's variable with its 256 KiB value no longer reaches the second component"
    )


def test_comparing_raw_memory_finds_sallocs_submit_line(client: Client, cluster: Cluster) -> None:
    """Before 25.11, only slurmdbd and the controller's saved state have the line."""
    client.write_policy(CAP_TIME)
    line = "salloc -t 60 -H -J submit-line true"
    state = cluster.folder / "state/job_state"

    def saved_lines() -> list[bytes]:
        saved = state.read_bytes() if state.exists() else b""
        return re.findall(rb"salloc [^\0]* -J submit-line true", saved)

    with client.start(line) as process:
        try:
            wait_for(saved_lines, "slurmctld to save the job", 30)
        finally:
            process.kill()
    assert saved_lines() == [line.encode()], (
        "comparing the raw memory of salloc's options no longer finds the submit line's field"
    )
