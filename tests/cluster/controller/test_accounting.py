"""Rules on the default account and QOS, with a real slurmdbd on a private MariaDB."""

from collections.abc import Iterator

import pytest
from harness import Cluster
from support.accounting import accounted
from support.gated import gated_cluster, refused_by

POLICY = """
[[rule]]
name = "gpu-qos"
when.partition = "gpu"
require.qos = "high"

[[rule]]
name = "long-account"
when.partition = "long"
require.account = "Physics"

[[rule]]
name = "short-qos"
when.partition = "short"
require.qos = "low"

[[rule]]
name = "named-time"
when.job_name = "brief"
limit.time = { max = 60 }
"""

# Not "nobody", for whom Slurm 26.05 finds no association.
STUDENT, PHYSICIST, OPERATOR = "mail", "daemon", "bin"
# A user's first account is the default.
ACCOUNTING = f"""\
add qos high
add qos low
add account guests QOS=low
add user games Account=guests
add account teaching QOS=normal,high
add account physics QOS=normal,high DefaultQOS=high
add user {STUDENT} Account=teaching
add user {STUDENT} Account=physics
add user {STUDENT} Account=guests
add user {PHYSICIST} Account=physics
add user {PHYSICIST} Account=teaching
add user {OPERATOR} Account=teaching AdminLevel=Operator
add user sys Account=teaching Partition=gpu QOS=normal,high DefaultQOS=high
"""


@pytest.fixture(scope="module")
def gated() -> Iterator[Cluster]:
    with accounted(gated_cluster(POLICY), "associations,qos", ACCOUNTING) as cluster:
        yield cluster


@pytest.mark.parametrize(
    ("user", "options", "rules", "gets"),
    [
        (STUDENT, "-p gpu", {"gpu-qos"}, None),
        (STUDENT, "-p gpu -q high", set(), ("teaching", "high")),
        (STUDENT, "-p gpu -A physics", set(), ("physics", "high")),
        (PHYSICIST, "-p gpu", set(), ("physics", "high")),
        (PHYSICIST, "-p gpu -A teaching", {"gpu-qos"}, None),
        ("sys", "-p gpu,gpu", set(), ("teaching", "high")),
        (STUDENT, "-p cpu,gpu", {"gpu-qos"}, None),
        # Looking up the default QOS for "gpu" frees job_desc's partition list, with "cpu" unread.
        (PHYSICIST, "-p gpu,cpu", set(), ("physics", "high")),
        (STUDENT, "-p long", {"long-account"}, None),
        (PHYSICIST, "-p long", set(), ("physics", "high")),
        (STUDENT, "", set(), ("teaching", "normal")),
        # An association's only QOS is its default.
        ("games", "-p short", set(), ("guests", "low")),
        ("games", "-p gpu", {"gpu-qos"}, None),
        (STUDENT, "-p short -A guests", set(), ("guests", "low")),
        (STUDENT, "-p short", {"short-qos"}, None),
    ],
)
def test_rules_hold_on_the_defaults_that_slurm_gives(
    gated: Cluster, user: str, options: str, rules: set[str], gets: tuple[str, str] | None
) -> None:
    result = gated.admin.run(f"sbatch -H {options} --wrap true", user=user)
    assert refused_by(result) == rules
    if gets:
        job = gated.job(result.job_id)
        assert (job["Account"], job["QOS"]) == gets


@pytest.mark.parametrize(
    ("user", "options", "change", "works"),
    [
        (STUDENT, "-p gpu -q high", "QOS=normal", False),
        (STUDENT, "-p gpu -q high", "QOS=", False),
        (PHYSICIST, "-p gpu -q high -A teaching", "QOS=", False),
        (STUDENT, "", "Partition=gpu", False),
        (STUDENT, "", "Partition=gpu QOS=high", True),
        (PHYSICIST, "-p long", "Account=teaching", False),
        (OPERATOR, "-p gpu -q high", "QOS=normal", True),
    ],
)
def test_an_update_keeps_to_the_rules_on_account_and_qos(
    gated: Cluster, user: str, options: str, change: str, works: bool
) -> None:
    job_id = gated.admin.run(f"sbatch -H {options} --wrap true", user=user).job_id
    result = gated.admin.run(f"scontrol update JobId={job_id} {change}", user=user)
    assert (result.returncode == 0, "denied" in result.stderr) == (works, not works), result


def test_going_back_to_a_default_qos_that_passes_is_left_to_slurm(gated: Cluster) -> None:
    """22.05 takes an empty QOS for the default, and 24.11 refuses it."""
    job_id = gated.admin.run("sbatch -H -p gpu -q high -A physics --wrap true", user=STUDENT).job_id
    result = gated.admin.run(f"scontrol update JobId={job_id} QOS=", user=STUDENT)
    assert result.returncode == 0 or result.stderr.startswith("Invalid qos"), result


def test_a_new_qos_does_not_lift_a_limit_on_time(gated: Cluster) -> None:
    job = gated.admin.run("sbatch -H -J brief -t 30 --wrap true", user=STUDENT).job_id
    gated.admin.run(f"scontrol update JobId={job} QOS=high", user=STUDENT, check=True)
    record = gated.job(job)
    assert (record["QOS"], record["TimeLimit"]) == ("high", "00:30:00")
