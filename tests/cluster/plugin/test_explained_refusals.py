"""With an empty policy, the plugin says why Slurm refused a job, and what would work."""

import re
import shlex
from collections.abc import Iterator

import pytest
from harness import HOST, Client, Cluster, Result, plugin_line
from support.known_cluster import PHYSICIST, STRANGER, STUDENT, known_cluster, requests_sent
from support.plugin_tools import COMMANDS


@pytest.fixture(scope="module")
def known() -> Iterator[Cluster]:
    with known_cluster() as cluster:
        yield cluster


@pytest.fixture
def login(known: Cluster) -> Iterator[Client]:
    yield known.client(plugin_line())
    known.cancel_jobs()


def submit(host: Client, options: str, command: str = "sbatch", user: str = PHYSICIST) -> Result:
    return host.run(f"{command} {options} {'--wrap ' * (command == 'sbatch')}true", user=user)


def note_of(result: Result) -> str:
    return result.stderr.partition(": note: ")[2]


# The options, a part of the note, and the hint.
CASES = [
    (
        "--mem=500G",
        "no node in the cpu partition has 500G of memory; the most is 125G",
        "Use --mem=125G, or --partition=huge.",
    ),
    (
        "-c16 --mem-per-cpu=10G",
        "160G of memory (10G for each of 16 CPUs)",
        "Use --mem-per-cpu=8000M, or --partition=huge.",
    ),
    ("-c64", "has 64 CPUs; the most is 32 CPUs", "Use --cpus-per-task=32, or --partition=huge."),
    ("-N2 --ntasks-per-node=40", "has 40 CPUs", "Use --ntasks-per-node=32."),
    (
        "-N2 -n100",
        "and the 2 nodes that it can have in the cpu partition can hold 64",
        "Use --ntasks=64.",
    ),
    (
        "-p gpu -N6 --gres=gpu:a100:1",
        "needs 6 nodes, and only 5 in the gpu partition have an a100 GPU",
        "Use --nodes=5.",
    ),
    ("-p gpu --gres=gpu:9", "has 9 GPUs; the most is 8 GPUs", "Use --gres=gpu:8."),
    (
        "-p a100 --gpus=v100:2",
        "no node in the a100 partition has a v100 GPU; its nodes have 8 a100 each",
        "Use --gpus=a100:2, or --partition=gpu.",
    ),
    ("-p gpu --gres=gpu:v100:6", "with a v100 GPU has 6 v100 GPUs", "Use --gres=gpu:v100:4."),
    ("--gres=fpga:1", 'has the GRES "fpga"', "Use --partition=huge."),
    ("-p huge --gres=fpga:3", "the most is 2 of the GRES fpga", "Use --gres=fpga:2."),
    ("-C 'intel&amd'", 'has the features "intel&amd"', "Use --constraint=intel."),
    (
        "-p gpu -C amd --gres=gpu:v100:1",
        'with the feature "amd" has a v100 GPU',
        "Use --gres=gpu:a100:1.",
    ),
    ("-C 'ib&intle'", 'no node has the feature "intle"', "Use --constraint='ib&intel'."),
    ("-p gpuu", 'there is no partition "gpuu"; the cluster has ', "Use --partition=gpu."),
    ("-q breif", 'there is no QOS "breif"; yours are brief, fair, normal', "Use --qos=brief."),
    (
        "-q secret",
        "the QOS secret is not open to you under the account physics",
        "Use --qos=brief.",
    ),
    (
        "-A teaching -q fair",
        "under the account teaching; yours are brief and normal; you have it under physics",
        "Use --qos=brief.",
    ),
    (
        "-A phisics",
        'you have no account "phisics"; yours are physics and teaching',
        "Use --account=physics.",
    ),
    (
        "-L matlbb:2",
        'there is no licence "matlbb"; the cluster has ansys and matlab',
        "Use --licenses=matlab:2.",
    ),
    ("-L matlab:11", "the cluster has 10 matlab licences", "Use --licenses=matlab:10."),
    (
        "-q strict -t 1-0",
        "the QOS strict allows 12:00:00, and the job asks for 1-00:00:00",
        "Use --time=12:00:00.",
    ),
    (
        "-q strict -t 5 -n30",
        "allows 24 CPUs for each job, and the job needs 30 CPUs",
        "Use --ntasks=24.",
    ),
]


@pytest.mark.parametrize(("options", "says", "hint"), CASES, ids=[case[0] for case in CASES])
def test_says_what_cannot_be_met_and_what_would_work(
    login: Client, options: str, says: str, hint: str
) -> None:
    note = note_of(submit(login, options))
    assert says in note.splitlines()[0]
    assert note.splitlines()[-1] == f"  hint: {hint}"
    for advice in re.split(", or ", hint.removeprefix("Use ").removesuffix(".")):
        submit(login, f"{options} {advice}").job_id  # noqa: B018


@pytest.mark.parametrize("command", COMMANDS)
def test_slurms_own_lines_and_status_stay_as_they_are(
    known: Cluster, login: Client, command: str
) -> None:
    line = f"{command} --mem=500G {'--wrap ' * (command == 'sbatch')}true"
    ours, bare = (
        host.run(line, user=PHYSICIST, env={"SLURM_EXIT_ERROR": "9"})
        for host in (login, known.client())
    )
    # Another thread of salloc writes this line, if it gets the time.
    said, expected = (re.sub(r".*has been revoked.*\n", "", each.stderr) for each in (ours, bare))
    before, found, _ = said.partition(f"{command}: note: no node")
    assert (before, ours.stdout, ours.returncode) == (expected, bare.stdout, bare.returncode)
    assert found


def test_shows_the_line_of_the_script(login: Client) -> None:
    login.write("job.sh", "#!/bin/sh\n#SBATCH -p a100\n#SBATCH --gres=gpu:v100:2\ntrue\n")
    assert note_of(login.run("sbatch job.sh", user=PHYSICIST)) == (
        "no node in the a100 partition has a v100 GPU; its nodes have 8 a100 each\n"
        "  job.sh:3 | #SBATCH --gres=gpu:v100:2\n"
        "           |         ^^^^^^^^^^^^^^^^^\n"
        "  hint: Use --gres=gpu:a100:2, or --partition=gpu.\n"
    )


def test_names_a_reservation_a_component_and_a_user_with_no_account(login: Client) -> None:
    assert "Use --reservation=course." in note_of(submit(login, "--reservation=cuorse"))
    assert note_of(submit(login, "-n1 : -c64")).startswith("component 1: no node")
    assert note_of(submit(login, "", user=STRANGER)).startswith("you have no account on this")


def test_names_no_partition_that_the_user_may_not_use(login: Client) -> None:
    assert note_of(submit(login, "--mem=500G", user=STUDENT)).endswith("Use --mem=125G.\n")


def test_a_users_text_stays_text(login: Client) -> None:
    note = note_of(submit(login, "-p " + shlex.quote("%s{}\x1b[31m")))
    assert note.startswith('there is no partition "%s{}\\x1b[31m"')


@pytest.mark.parametrize("command", COMMANDS)
def test_asks_nothing_for_a_job_that_runs_or_fails(
    known: Cluster, login: Client, command: str
) -> None:
    def sent_by(host: Client) -> set[str]:
        with requests_sent(known) as sent:
            wait = "-W --wrap" if command == "sbatch" else ""
            assert (
                "note" not in host.run(f"{command} -w {HOST} {wait} false", user=PHYSICIST).stderr
            )
        return sent

    assert sent_by(login) <= sent_by(known.client())


def test_it_can_be_turned_off(known: Cluster, login: Client) -> None:
    login.write_policy("site.explain_refusals = false")
    with requests_sent(known) as sent:
        assert note_of(submit(login, "--mem=500G")) == ""
    assert not sent


@pytest.mark.parametrize(
    "edit",
    ['default.--qos = "nosuch"', 'set.--mem = "900G"', 'set.--array = "1-3000000"'],
)
def test_names_the_rule_that_set_what_slurm_refuses(login: Client, edit: str) -> None:
    login.write_policy(f'[[rule]]\nname = "house-style"\n{edit}')
    assert "\n  as set by the rule house-style\n" in note_of(submit(login, ""))
