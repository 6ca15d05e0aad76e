"""spolicy why with no slurmdbd and no policy, under PrivateData, and where it cannot answer."""

import os
import pty
import termios

import pytest
from harness import CHECKOUT, USER, Client, Cluster, built, free_port, slurm_release, wait_for
from support.accounting import accounted
from support.spolicy_tools import spolicy, spolicy_json

# With no slurmdbd, the main scheduler of these releases takes every account for invalid.
DOUBTS_EVERY_ACCOUNT = (23, 11) <= slurm_release() < (24, 11)


def submit(client: Client, options: str, user: str = USER) -> int:
    return client.run(f"sbatch -o /dev/null {options} --wrap 'sleep 100'", user=user).job_id


def test_it_needs_no_policy_and_fits_80_columns(cluster: Cluster, bare: Client) -> None:
    bare.policy.unlink()
    job = submit(bare, "-p short -t 2:00:00")
    wait_for(lambda: cluster.job(job)["Reason"] != "None", "Slurm's reason")
    leader, follower = pty.openpty()
    termios.tcsetwinsize(follower, (24, 80))
    bare.run([built("spolicy"), "why"], user=USER, stdout=follower, check=True)
    os.close(follower)
    lines = os.read(leader, 4096).decode().splitlines()
    os.close(leader)
    assert max(map(len, lines)) <= 80
    assert " ".join(" ".join(lines[:-1]).split()) == (
        f"{job} will never start: the short partition allows 01:00:00, "
        "and the job asks for 02:00:00."
    )
    # With no accounting, Slurm 26.05 now and then fails a change of partition with a stale errno.
    wait_for(lambda: bare.run(["sh", "-c", lines[-1]], user=USER).returncode == 0, "the update", 10)
    wait_for(lambda: cluster.job(job)["JobState"] == "RUNNING", "its start")
    assert "has started: it is running on" in spolicy(bare, f"why {job}", check=True).stdout


def test_bash_completes_the_ids_of_pending_jobs(bare: Client) -> None:
    job = submit(bare, "-H")
    submit(bare, "-H", user="daemon")
    completion = bare.write("completion", (CHECKOUT / "spank/cli/completion.bash").read_text())
    script = '. "$0"; COMP_WORDS=(spolicy why "") COMP_CWORD=2; _spolicy; echo "${COMPREPLY[@]}"'
    assert bare.run(["bash", "-c", script, completion], user=USER).stdout == f"{job}\n"


def test_an_unknown_or_ended_job_gets_one_line(cluster: Cluster, bare: Client) -> None:
    job = bare.run("sbatch -o /dev/null --wrap false", user=USER).job_id
    cluster.wait(job)
    ended, unknown = spolicy(bare, f"why {job} 987654", user=USER, check=True).stdout.splitlines()
    assert "it ended as FAILED at" in ended
    assert unknown.startswith("987654  no such job")
    assert spolicy(bare, "why", user="daemon", check=True).stdout == "You have no pending job.\n"


@pytest.mark.parametrize("words", ["12x", "0", "99999999999", "12_", "12.0", "''", "--all 12"])
def test_a_word_that_is_no_job_id_is_refused(bare: Client, words: str) -> None:
    result = spolicy(bare, f"why {words}")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert "job id" in result.stderr


def test_a_controller_that_is_down_gets_one_line(cluster: Cluster) -> None:
    client = cluster.client(conf=[f"SlurmctldPort={free_port()}", "MessageTimeout=1"])
    result = spolicy(client, "why 1 2", user=USER)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert "cannot ask the controller" in result.stderr


@pytest.mark.skipif(not DOUBTS_EVERY_ACCOUNT, reason="this Slurm does not give that reason wrongly")
def test_an_account_is_not_called_invalid_where_there_are_none() -> None:
    """With no backfill scheduler to clear it, Slurm's wrong reason stays."""
    with Cluster(conf=["SchedulerType=sched/builtin"], slurmd=False) as cluster:
        login = cluster.client()
        job = submit(login, "")
        wait_for(lambda: cluster.job(job)["Reason"] == "InvalidAccount", "Slurm's reason")
        (answer,) = spolicy_json(login, f"why {job}", 0, user=USER)["jobs"]
        assert answer["outlook"] == "waiting"
        assert "account" not in answer["message"]


def test_it_shows_nothing_that_private_data_hides() -> None:
    conf = ["PrivateData=cloud,jobs,nodes,reservations,usage", "PartitionName=one Nodes=c1"]
    site = Cluster(conf=[*conf, "PartitionName=two Nodes=c2"], slurmd=False)
    with accounted(site, "", "add account lab") if DOUBTS_EVERY_ACCOUNT else site as cluster:
        login = cluster.client()
        cluster.admin.run("scontrol update node=c2 State=DRAIN Reason=secret", check=True)
        theirs = [submit(login, "-p one -c 32 -J secret", "daemon") for _ in range(2)]
        own = [
            submit(login, each) for each in ["-p one", "-p two -w c2", f"-d afterok:{theirs[1]}"]
        ]
        wait_for(lambda: cluster.job(own[0])["Reason"] == "Priority", "Slurm's reason")

        ids = " ".join(map(str, [*own, theirs[1]]))
        answers = spolicy_json(login, f"why {ids}", 0, user=USER)["jobs"]
        assert [each["outlook"] for each in answers] == ["waiting"] * 3 + ["unknown"]
        assert all("PrivateData" in each["message"] for each in answers), answers
        assert "secret" not in str(answers)
        assert "job is ahead" not in str(answers)
        listed = spolicy(login, "why --all", user=USER, check=True)
        assert "PrivateData hides the jobs of other users" in listed.stderr
        assert listed.stdout.startswith("Waiting: 3 jobs\n")
        assert "Security violation" not in cluster.controller.output()

        for_root = spolicy(login, f"why {ids}", check=True).stdout
        assert "1 job is ahead" in for_root
        assert 'c2 is drained ("secret")' in for_root
