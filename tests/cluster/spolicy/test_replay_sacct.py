"""spolicy replay on what a real slurmdbd has recorded, against the plugin's own verdicts."""

import csv
import io
import json
import random
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pytest
from harness import CHECKOUT, HOST, Client, Cluster, plugin_line, slurm_release, wait_for
from support.accounting import accounted
from support.gated import refused_by
from support.spolicy_tools import spolicy, spolicy_json

USER = "mail"
CONF = [
    "SelectTypeParameters=CR_Core_Memory",
    "DefMemPerCPU=500",
    "AccountingStorageTRES=gres/gpu,gres/gpu:a100",
    "AccountingStoreFlags=job_comment",
]
ACCOUNTS = f"""\
add qos high
add account physics QOS=normal,high
add account teaching QOS=normal,high
add user {USER} Account=physics,teaching DefaultAccount=physics
"""
RULES = {
    "time": 'limit.time = { max = "1-0" }',
    "gpu": 'when.partition = "gpu"\nrequire.gpus = true',
    "gpus": "limit.gpus = { max = 4 }",
    "gpus-per-node": "limit.gpus_per_node = { max = 2 }",
    "typed-gpus": 'when.partition = "gpu"\nforbid.untyped_gpus = true',
    "cpus": "limit.cpus = { max = 16 }",
    "nodes": 'when.partition = "long"\nlimit.nodes = { max = 1 }',
    "memory": 'limit.mem = { max = "40G" }',
    "class": 'when.account = "teaching"\nforbid.qos = "high"',
    "old": 'forbid.features = "centos79"',
    "name": 'forbid.name = { glob = "test*" }',
    "array": "limit.array_size = { max = 5 }",
}
# Rules on how something was typed, which a script's directives leave open.
TYPED_RULES = {
    "say-time": 'when.partition = "short"\nrequire.--time = true',
    "say-account": 'when.partition = "bigmem"\nrequire.--account = true',
    "no-mail": "forbid.--mail-type = true",
}
DEFAULT = '[[rule]]\nname = "default"\nwhen.partition = "cpu"\ndefault.--time = 60\n'
CHOICES = [
    ["", "", "-p gpu", "-p long", "-p short", "-p bigmem", "-p cpu,long"],
    ["", "-t 30", "-t 30", "-t 50", "--time=12:00:00", "-t 2-0"],
    ["", "", "-n 4", "-c 8", "-N 2", "-n 24", "-N2 --ntasks-per-node=4", "-n 3 -c 6"],
    ["", "", "", "--mem=2G", "--mem=1536M", "--mem=64G", "--mem-per-cpu=3G"],
    ["", "", "", "", "--gres=gpu:1", "--gres=gpu:a100:2", "--gres=gpu:a100:8", "--gpus=6"],
    ["", "", "-A teaching", "--account=physics"],
    ["", "", "", "-q high"],
    ["", "", "", "", "-C ib", "-C 'amd|centos79'"],
    ["", "", "", "-J test1", "-J 'a|b, c'", "-J 'x -t 99-0'", "--comment='use -p gpu'"],
    ["", "", "", "", "", "", "-a 1-3", "-a 1-9", "--mail-type=END", "-o 'my file'"],
]
VARIABLES = {"-t": "SBATCH_TIMELIMIT", "-p": "SBATCH_PARTITION", "-A": "SBATCH_ACCOUNT"}
COMMANDS = ["true", "srun -n 99 -t 9-0 x", "echo a | wc, b", "echo a\necho b"]


def policy_of(rules: dict[str, str]) -> str:
    checks = "".join(f'[[rule]]\nname = "{name}"\n{body}\n' for name, body in rules.items())
    return f"site.look_up_defaults = true\n{DEFAULT}{checks}"


def manual_command() -> str:
    page = (CHECKOUT / "man/spolicy.1.md").read_text().replace("\\\n", "")
    return next(line for line in page.splitlines() if line.startswith("sacct ")).split(" >")[0]


@dataclass
class History:
    cluster: Cluster
    client: Client
    refusals: dict[int, set[str]]

    def sacct(self, words: str, ids: list[int]) -> str:
        """Only by its id does sacct list a job that was always held."""
        return self.client.run(f"{words} -j {','.join(map(str, ids))}", check=True).stdout

    def replay(self, recorded: str, flags: str = "") -> Any:
        self.client.write("jobs", recorded)
        result = spolicy(self.client, f"replay --json {flags} jobs")
        assert not result.stderr, result
        return json.loads(result.stdout)


def batch_job(chance: random.Random, hosts: list[Client]) -> tuple[list[str], dict[str, str]]:
    is_script = chance.random() < 0.6
    line, directives, env = ["sbatch", "-H"], [], {}
    for text in filter(None, map(chance.choice, CHOICES)):
        words, place = shlex.split(text), chance.random()
        if words[0] in VARIABLES and place < 0.1:
            env[VARIABLES[words[0]]] = words[1]
        elif is_script and place < 0.8:
            directives.append(f"#SBATCH {text}\n")
        else:
            line += words
    for host in hosts:
        host.write("job.sh", f"#!/bin/sh\n{''.join(directives)}true\n")
    return [*line, *(["job.sh"] if is_script else ["--wrap", chance.choice(COMMANDS)])], env


def started_jobs(hosts: list[Client]) -> Iterator[tuple[list[str], dict[str, str]]]:
    here = f"-w {HOST} -t 30"
    for options in ["", "-c 20", "-p gpu", "-p gpu --gres=gpu:a100:1", "--mem=50G", "--exclusive"]:
        yield shlex.split(f"srun {here} {options} true"), {}
        yield shlex.split(f"salloc {here} {options} srun true"), {}
        for host in hosts:
            host.write("job.sh", f"#!/bin/sh\n#SBATCH {here} {options}\nsrun true\n")
        yield ["sbatch", "job.sh"], {}
    yield shlex.split("sbatch -H -t 5 -n 2 : -n 20 --wrap true"), {}


@pytest.fixture(scope="module")
def history(full: bool) -> Iterator[History]:
    chance = random.Random(1)
    with accounted(Cluster(conf=CONF), "associations,qos", ACCOUNTS) as cluster:
        client = cluster.client(policy=policy_of(RULES | TYPED_RULES))
        judge = cluster.client(plugin_line("on_error=reject", f"policy={client.policy}"))
        refusals: dict[int, set[str]] = {}

        def submit(words: list[str], env: dict[str, str]) -> None:
            before = set(cluster.job_ids()) if "-H" not in words else set()
            result = client.run(words, env=env, user=USER)
            if result.returncode == 0:
                job_id = (
                    result.job_id if words[0] == "sbatch" else min(set(cluster.job_ids()) - before)
                )
                refusals[job_id] = refused_by(judge.run(words, env=env, user=USER))

        for words, env in started_jobs([client, judge]):
            submit(words, env)
        wait_for(lambda: not client.run("squeue -h -t R,CG").stdout, "the jobs to end")
        while len(refusals) < (1000 if full else 150):
            submit(*batch_job(chance, [client, judge]))
        past = History(cluster, client, refusals)

        def is_recorded() -> bool:
            listed = past.sacct("sacct -nXP -o JobID", list(refusals))
            return {int(each) for each in re.findall(r"(?m)^\d+", listed)} == refusals.keys()

        wait_for(is_recorded, "slurmdbd")
        assert spolicy(client, "snapshot --to cluster.snapshot").returncode == 0
        yield past


@pytest.mark.parametrize(
    ("words", "flags", "most_open"),
    [
        (manual_command(), "--snapshot cluster.snapshot", 0.25),
        (manual_command(), "", 0.5),
        ("sacct -a --json", "--snapshot cluster.snapshot", 0.6),
    ],
    ids=["snapshot", "alone", "json"],
)
def test_no_verdict_differs_from_the_plugins(
    history: History, words: str, flags: str, most_open: float
) -> None:
    for rule in RULES | TYPED_RULES:
        failing = [job for job, rules in history.refusals.items() if rule in rules]
        passing = [job for job, rules in history.refusals.items() if rule not in rules]
        assert failing, rule
        result = history.replay(history.sacct(words, failing), flags)
        judged = result["rules"].get(rule, {"rejected": 0})["rejected"]
        assert judged + result["unjudged"].get(rule, 0) == len(failing), (rule, result)
        assert result["rejected"] + result["open"] == result["submissions"] == len(failing)
        result = history.replay(history.sacct(words, passing), flags)
        assert rule not in result["rules"], (rule, result)

    recorded = history.sacct(words, list(history.refusals))
    history.client.write("values.toml", policy_of(RULES))
    results = [history.replay(recorded, f"{flags} {more}") for more in ("--policy values.toml", "")]
    shares = [result["open"] / result["submissions"] for result in results]
    print(f"left open: {shares[0]:.0%}, and {shares[1]:.0%} with the rules on what was typed")
    assert 0 < shares[0] <= most_open


@pytest.mark.parametrize("delimiter", ["|", ",", ";", "\t", "<SEP>", " ", ":"])
def test_any_order_and_delimiter_with_steps(history: History, delimiter: str) -> None:
    ids = list(history.refusals)
    flags = "--snapshot cluster.snapshot"
    usual = history.replay(history.sacct(manual_command(), ids), flags)
    columns = [*manual_command().split()[-1].split(","), "State", "End"]
    random.Random(delimiter).shuffle(columns)
    words = f"sacct -aP --delimiter='{delimiter}' -o {','.join(columns)}"
    recorded = history.sacct(words, ids)
    assert ".batch" in recorded
    history.client.write("jobs", recorded)
    result = json.loads(spolicy(history.client, f"replay --json {flags} jobs").stdout)
    # Where the delimiter is inside the values, a row may show less, but nothing else.
    assert result["submissions"] + result["lines"]["damaged"] >= len(ids) >= result["submissions"]
    for rule in RULES:
        failing = sum(rule in rules for rules in history.refusals.values())
        assert result["rules"].get(rule, {"rejected": 0})["rejected"] <= failing
    if delimiter in (";", "\t", "<SEP>"):
        assert (result["submissions"], result["lines"]["damaged"]) == (len(ids), 0)
        assert result["rejected"] >= usual["rejected"]
    elif delimiter in "|,":
        assert result["rejected"] >= usual["rejected"] * 0.8


def test_a_file_as_people_save_it_gives_the_same_result(history: History) -> None:
    recorded = history.sacct(manual_command(), list(history.refusals))
    usual = history.replay(recorded)
    assert history.replay("\ufeff\n" + recorded.replace("\n", "\r\n") + "\r\n") == usual
    assert history.replay(f"$ {manual_command()}\n{recorded}") == usual
    piped = spolicy_json(history.client, "replay -", 1, input=recorded)
    assert piped == usual
    refused = spolicy(history.client, "replay -", input=recorded.replace("\n", "\r"))
    assert refused.returncode == 2 and "a CR alone" in refused.stderr


@pytest.mark.parametrize("delimiter", [",", ";", "|"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
def test_cells_in_quotes_give_the_same_result(
    history: History, delimiter: str, quoting: Any
) -> None:
    words = manual_command().replace(" -o ", " --delimiter='<SEP>' -o ")
    recorded = history.sacct(words, list(history.refusals))
    saved = io.StringIO()
    rows = re.split(r"\n(?=\d[^<\n]*<SEP>)", recorded.removesuffix("\n"))
    csv.writer(saved, delimiter=delimiter, quoting=quoting).writerows(
        row.split("<SEP>") for row in rows
    )
    assert history.replay(saved.getvalue()) == history.replay(recorded)


def test_units_give_the_same_result_or_a_warning(history: History) -> None:
    ids = list(history.refusals)
    usual = history.replay(history.sacct(manual_command(), ids))
    assert history.replay(history.sacct(f"{manual_command()} --units=M", ids)) == usual
    assert history.replay(history.sacct(f"{manual_command()} --noconvert", ids)) == usual
    rounded = history.sacct("sacct -aXP --units=G -o JobID,User,ReqCPUS,ReqNodes,ReqMem", ids)
    result = spolicy(history.client, "replay --json -", input=rounded)
    assert "without --units" in result.stderr
    assert json.loads(result.stdout)["unjudged"]["memory"] > 0


def test_dates_in_another_form_get_a_warning(history: History) -> None:
    words = f"env SLURM_TIME_FORMAT=%d/%m/%Y {manual_command()}"
    result = spolicy(history.client, "replay -", input=history.sacct(words, list(history.refusals)))
    assert "SLURM_TIME_FORMAT" in result.stderr and result.stderr.count("\n") == 1


def recorded_jobs(history: History, *commands: list[str]) -> list[int]:
    ids = [history.client.run(["sbatch", "-H", *each], user=USER).job_id for each in commands]
    wait_for(lambda: len(history.sacct("sacct -nXP -o JobID", ids).split()) == len(ids), "slurmdbd")
    return ids


def test_line_breaks_lose_no_job_and_add_none(history: History) -> None:
    (first,) = recorded_jobs(history, ["--wrap", "true"])
    columns = manual_command().split()[-1]
    ghosts = []
    for each in (columns, columns.removesuffix(",JobID")):
        row = history.sacct(f"sacct -nXP -o {each}", [first]).strip()
        ghosts.append(re.sub(rf"^{first}\b|\b{first}$", "99999", row).replace(USER, "ghost"))
    named = [["-J", "test\nb"], ["-J", "test\n\nb", "--comment=c\nd"], ["--comment=c\nd", "-Jtest"]]
    ids = recorded_jobs(
        history,
        *(["-Jtest", "--wrap", f"true\n{ghost}"] for ghost in ghosts),
        *([*options, "--wrap", "true"] for options in named),
    )
    for words, jobs, damaged in [
        (f"sacct -XP -o {columns}", [ids[0], *ids[2:]], 0),
        (f"sacct -XP -o {columns.removesuffix(',JobID')}", ids[1:], 1),
        ("sacct -XP -o JobID,User,ReqTRES,Comment,Partition,JobName", ids[2::2], 0),
        ("sacct --json", ids, 0),
    ]:
        recorded = history.sacct(words, jobs)
        result = json.loads(spolicy(history.client, "replay --json -", input=recorded).stdout)
        assert (list(result["users"]), result["lines"]["damaged"]) == ([USER], damaged), recorded
        # The delimiters in the command of the first job leave its name unknown.
        assert result["rejected"] >= len(jobs) - 1 and result["submissions"] == len(jobs), recorded


@pytest.mark.since(23, 11)
def test_json_with_plain_numbers_gives_the_same_result(history: History) -> None:
    ids = [*history.refusals, *recorded_jobs(history, ["-t", "UNLIMITED", "--wrap", "true"])]
    usual = history.sacct("sacct --json", ids)
    parser = json.loads(usual)["meta"]["plugin"]["data_parser"].rpartition("/")[2]
    plain = history.sacct(f"sacct --json={parser}+complex", ids)
    assert '"Infinity"' in plain
    assert history.replay(plain) == history.replay(usual)


@pytest.mark.since(24, 11)
def test_the_requested_qos_and_reservation_show_what_was_given(history: History) -> None:
    asked = {"qos": "normal"}
    columns = manual_command().replace(",QOS,", ",QOS,QOSREQ,")
    if slurm_release() >= (25, 5):
        create = f"scontrol create reservation=r start=now+1day duration=60 users={USER} nodes=ALL"
        history.cluster.admin.run(create, check=True)
        asked["reservation"] = "r"
        columns = columns.replace(",QOS,", ",QOS,ReqReservation,")
    for option, value in asked.items():
        history.client.write("given.sh", f"#!/bin/sh\n#SBATCH --{option}={value}\ntrue\n")
        history.client.write("plain.sh", "#!/bin/sh\ntrue\n")
        history.client.write("given.toml", policy_of({"given": f"forbid.--{option} = true"}))
        given, plain = recorded_jobs(history, ["given.sh"], ["plain.sh"])
        for words in (columns, "sacct --json"):
            for job, rejected in [(given, 1), (plain, 0)]:
                result = history.replay(history.sacct(words, [job]), "--policy given.toml")
                assert (result["rejected"], result["open"]) == (rejected, 0), (option, words)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sacct -P", "lacks the columns User, ReqTRES and SubmitLine"),
        ("sacct -P -o User,ReqTRES", "lacks the column JobID"),
        ("sacct -o JobID,User,ReqTRES", "is from sacct without -P"),
        ("sacct -nP -o JobID,User,Account,ReqTRES", "has no header"),
    ],
)
def test_a_file_that_will_not_do_is_told_what_to_type(
    history: History, words: str, message: str
) -> None:
    history.client.write("jobs", history.sacct(words, list(history.refusals)[:5]))
    result = spolicy(history.client, "replay jobs")
    assert result.returncode == 2
    assert message in result.stderr
    assert result.stderr.split("with: ")[1].split() == manual_command().split()


def test_json_that_was_cut_short_is_an_error(history: History) -> None:
    history.client.write("jobs", history.sacct("sacct --json", list(history.refusals)[:5])[:-99])
    result = spolicy(history.client, "replay jobs")
    assert (result.returncode, result.stdout) == (2, "")
    assert "jobs is not whole JSON" in result.stderr
