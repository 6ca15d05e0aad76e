"""Under PrivateData, slurmctld shows no accounting records to a user whom slurmdbd lacks."""

import pytest
from harness import USER, Cluster, plugin_line
from support.accounting import accounted
from support.known_cluster import CAN_RUN
from support.spolicy_tools import spolicy

ACCOUNTS = "add account lab\nadd user daemon Account=lab"
POLICY = CAN_RUN + '[[rule]]\nname = "lab-only"\nlimit.account = ["lab"]\n'
SUBMIT = "sbatch --hold --time=5 --wrap true"


@pytest.mark.parametrize("hidden", ["usage", "users"])
def test_a_good_job_is_taken_in_silence_and_why_answers(hidden: str) -> None:
    site = Cluster(conf=[f"PrivateData=cloud,jobs,{hidden}"], slurmd=False)
    with accounted(site, "", ACCOUNTS) as cluster:
        login = cluster.client(plugin_line("on_error=reject"), policy=POLICY)
        taken = login.run(SUBMIT, user=USER)
        assert (taken.returncode, taken.stderr) == (0, "")
        answer = spolicy(login, "why", user=USER, check=True)
        assert answer.stdout.startswith(f"{taken.job_id}  is held") and answer.stderr == ""
        assert "[lab-only]" in login.run(f"{SUBMIT} --account=other", user=USER).stderr


def test_slurms_refusal_gets_no_error_added() -> None:
    site = Cluster(conf=["PrivateData=cloud,usage"], slurmd=False)
    with accounted(site, "associations", ACCOUNTS) as cluster:
        alone = cluster.client().run(SUBMIT, user=USER)
        assert "Invalid account" in alone.stderr
        login = cluster.client(plugin_line("on_error=reject"), policy=POLICY)
        assert login.run(SUBMIT, user=USER) == alone
