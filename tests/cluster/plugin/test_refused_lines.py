"""When a command refuses its own options, a note gives the line, the cause and a fix that works.

$SITE_POLICY_SCRIPTS names the file of public scripts. --full uses them all, and -s prints counts.
"""

import json
import os
import re
import shlex
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from differential import generate, ours
from differential.oracle import SENT, Oracle
from differential.ours import Case
from harness import SHARED, Client, Cluster, built, plugin_line

SCRIPTS = Path(os.environ.get("SITE_POLICY_SCRIPTS", SHARED / "script-headers.jsonl"))


class Hosts:
    """Two hosts, with and without the plugin. Their controller takes no job, so none is left."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.client, self.bare = cluster.client(plugin_line()), cluster.client()
        for host in (self.client, self.bare):
            host.write("job.sh", "#!/bin/sh\n")

    def takes(self, case: Case) -> bool:
        result = self.bare.run(case.argv, input=case.script, env=case.environment)
        return SENT.search(result.stderr) is not None

    def note(self, case: Case) -> str:
        """What the plugin adds to Slurm's own lines, which stay as they are."""
        with_plugin, without = (
            host.run(case.argv, input=case.script, env=case.environment)
            for host in (self.client, self.bare)
        )
        before, _, note = with_plugin.stderr.partition(f"{case.argv[0]}: note: ")
        assert (before, with_plugin.returncode) == (without.stderr, without.returncode), case
        return note

    def refusal(self, case: Case) -> dict[str, Any]:
        words = [built("spolicy"), "explain", "--offline", "--json", "--", *case.argv]
        result = self.client.run(words, input=case.script, env=case.environment)
        return json.loads(result.stdout)["refusal"]


@pytest.fixture(scope="module")
def hosts() -> Iterator[Hosts]:
    with Oracle.cluster() as cluster:
        yield Hosts(cluster)


def directives(*lines: str) -> Case:
    return Case(["sbatch"], "#!/bin/sh\n" + "".join(f"#SBATCH {each}\n" for each in lines))


def command(line: str) -> Case:
    words = shlex.split(line)
    variables = [each for each in words if re.match("[A-Z_]+=", each)]
    return Case(words[len(variables) :], "", dict(each.split("=", 1) for each in variables))


@pytest.mark.parametrize(
    ("typed", "cause", "fix"),
    [
        ("--mem-per-cpu=1.5G", "no fraction in a size", "--mem-per-cpu=1536M"),
        ("--mem=4GiB", "the unit K, M, G or T", "--mem=4G"),
        ("--mem=10 G", 'so "G" is a word of its own', "--mem=10G"),
        ("--time=1h", "HH:MM:SS", "--time=01:00:00"),
        ("-t 2 days", 'so "days" is a word', "--time=2-00:00:00"),
        ("--time=1:00:00:00", "DAYS-HH:MM:SS", "--time=1-00:00:00"),
        ("--time = 5", "no space around it", "--time=5"),
        ("-t=5", 'takes no "="', "--time=5"),
        ("time=5", "two dashes", "--time=5"),
        ("-partition cpu", "two dashes", "--partition=cpu"),
        ("--tiem=1h", "no option --tiem", "--time=01:00:00"),
        ("--mem_per_cpu=1G", "no option --mem_per_cpu", "--mem-per-cpu=1G"),
        ("--workdir=/tmp", "no option --workdir", "--chdir=/tmp"),
        ("-j name", "no option -j", "--job-name=name"),
        ("--ntask 4", "--ntasks, --ntasks-per-core", "--ntasks=4"),
        ("--gpu=1", "--gpu-bind, --gpu-freq, --gpus", "--gpus=1"),
        ("-p cpu, gpu", "a space ends the value", "--partition=cpu,gpu"),
        ("-J my job", "a space ends the value", "--job-name='my job'"),
        ("--exclusive user", 'only after "="', "--exclusive=user"),
        ("--hold=yes", "takes no value", "--hold"),
        ("--mail-type=BEGINN|END", "BEGIN, END, FAIL", "--mail-type=BEGIN,END"),
        ("--begin=now+90m", "a time such as", "--begin=now+90minutes"),
        ("-n 4.0", "a whole number above 0", "--ntasks=4"),
    ],
)
def test_a_directive_gets_a_fix_that_sbatch_takes(
    hosts: Hosts, typed: str, cause: str, fix: str
) -> None:
    message, source, _, hint = hosts.note(directives("-H", typed)).splitlines()
    assert cause in message
    assert (source, hint) == (f"  stdin:3 | #SBATCH {typed}", f"  hint: Use {fix}.")
    assert hosts.takes(directives("-H", fix))


@pytest.mark.parametrize(
    ("line", "typed", "fix"),
    [
        ("sbatch {} job.sh", "--mem=10 G", "--mem=10G"),
        ("sbatch {} job.sh", "--tiem 5", "--time=5"),
        ("sbatch {}", "--wrap python3 run.py -x", "--wrap='python3 run.py -x'"),
        ("salloc -N1 : {}", "--mem .5G", "--mem=512M"),
        ("srun {} true", "--ntask 4", "--ntasks=4"),
        ("srun {} true", "--cpu-bind=corse", "--cpu-bind=cores"),
    ],
)
def test_a_command_line_gets_a_fix(hosts: Hosts, line: str, typed: str, fix: str) -> None:
    note = hosts.note(command(line.format(typed)))
    assert f"command line | {typed}\n" in note and note.endswith(f"hint: Use {fix}.\n")
    assert hosts.takes(command(line.format(fix)))


@pytest.mark.parametrize(
    ("case", "parts"),
    [
        (directives("--nodes=$N"), ['"$N" is not expanded', '"sbatch --nodes=$N stdin"']),
        (directives("-o $HOME/my log"), ["a space ends the value"]),
        (directives("--nodes={{ n }}"), ["a placeholder", "stdin:2"]),
        (directives("--mem=lots"), ['and not "lots"', "stdin:2"]),
        (directives("--time", "-A chem"), ['takes the next option, "-A"', "stdin:2"]),
        (command("sbatch -J -p cpu job.sh"), ["--job-name has no value", "command line | -J -p"]),
        (directives("-t 5 (minutes)"), ['"(minutes)" is neither', 'put "#" before it']),
        (directives("-J 'a b"), ["quote is not closed", "#SBATCH -J 'a b'"]),
        (directives("--cpu-bind=none"), ["an option of srun, and not of sbatch", "Remove it."]),
        (directives("-F none.txt"), ["no file that you can read", "stdin:2"]),
        (directives("-t 1h", "--mem=1.5G"), ["--time=01:00:00. Slurm will then find another"]),
        (directives("-N1", "hetjob", "--mem=1.5G"), ["stdin:4", "--mem=1536M"]),
        (
            directives("--mem=1G", "-H", "--mem-per-cpu=1G"),
            ["exclude each other", "stdin:2 | #SBATCH --mem=1G", "stdin:4 | #SBATCH --mem-per-cpu"],
        ),
        (Case(["sbatch"], "#!/bin/sh\n#PBS -l walltime=1h\n"), ["#PBS lines too", "--ignore-pbs"]),
        (Case(["sbatch"], "#!/bin/sh\n# a\r\n"), ["DOS line breaks", "stdin:2", "dos2unix"]),
        (Case(["sbatch"], "\n#!/bin/sh\n"), ["does not start with #!", "Remove the blank lines"]),
        (command("SLURM_JOB_ID=7 srun --mem=1.5G true"), ["Use --mem=1536M."]),
        (command("SBATCH_TIMELIMIT=1h sbatch job.sh"), ["export SBATCH_TIMELIMIT=01:00:00"]),
        (
            command("SLURM_MEM_PER_CPU=1 SLURM_MEM_PER_NODE=1 srun true"),
            ["unset SLURM_MEM_PER_CPU"],
        ),
    ],
    ids=lambda each: str(each) if isinstance(each, Case) else "",
)
def test_other_mistakes_get_their_line_and_cause(
    hosts: Hosts, case: Case, parts: list[str]
) -> None:
    note = hosts.note(case)
    assert [part for part in parts if part not in note] == [], note


@pytest.mark.parametrize(
    "line", ["sbatch none.sh", "sbatch -J a none.sh job.sh", "srun -N1", "sbatch -V --tiem"]
)
def test_says_nothing_where_it_has_nothing_to_add(hosts: Hosts, line: str) -> None:
    assert hosts.note(command(line)) == ""


@pytest.mark.parametrize("line", ["sbatch {} job.sh", "salloc {}", "srun {} true"])
def test_the_option_of_a_later_plugin_is_not_blamed(hosts: Hosts, line: str) -> None:
    client = hosts.cluster.client(plugin_line(), plugin_line(name="parser_oracle.so"))
    client.write("job.sh", "#!/bin/sh\n")
    said = client.run(line.format("--container-image=x --mem=1.5G")).stderr
    assert "Use --mem=1536M." in said and "container-image" not in said


def test_it_can_be_turned_off(client: Client) -> None:
    client.write_policy("site.explain_refusals = false")
    result = client.run("sbatch --mem=1.5G --wrap true")
    assert result.returncode != 0 and "note" not in result.stderr


def test_explain_carries_it(hosts: Hosts) -> None:
    case = directives("--tiem=5")
    assert hosts.refusal(case) == {
        "message": "sbatch has no option --tiem on this cluster",
        "hint": "Use --time=5.",
        "from": "stdin:2",
        "fix": [{"option": "--tiem", "value": None}, {"option": "--time", "value": "5"}],
    }
    words = [built("spolicy"), "explain", "--offline", "--", "sbatch"]
    assert hosts.note(case) in hosts.client.run(words, input=case.script).stdout


def test_any_refused_submission_keeps_slurms_lines_and_status(hosts: Hosts, full: bool) -> None:
    cases = generate.generated(0, 3000 if full else 200)
    readings = zip(cases, ours.read(cases), strict=True)
    refused = [case for case, reading in readings if reading.kind == "refused"]
    # Under --verbose, Slurm prints each host's own paths and plugins.
    refused = [case for case in refused if not re.search(r"-[OH]*v|_DEBUG", str(case))]
    with ThreadPoolExecutor(4) as pool:
        notes = list(pool.map(hosts.note, refused))
    print(f"{sum(map(bool, notes))} of {len(notes)} generated refusals have a note")
    assert sum(map(bool, notes)) >= 0.8 * len(notes) > 0


def with_fix(script: str, refusal: dict[str, Any]) -> str:
    """The fix replaces the line that it is for. For a conflict, the hint names that line."""
    lines = script.split("\n")
    number = int(re.findall(r"stdin:(\d+)", f"{refusal['hint']} {refusal['from']}")[0])
    edits = [each for each in refusal["fix"] if each.get("value", "") is not None]
    words = ["=".join(each.values()) for each in edits]
    if words == ["--ignore-pbs"]:
        lines.insert(1, "#SBATCH --ignore-pbs")
    else:
        lines[number - 1] = "#SBATCH " + shlex.join(words)
    return "\n".join(lines)


def test_public_scripts_get_their_line_and_cause(hosts: Hosts, full: bool) -> None:
    if not SCRIPTS.exists():
        pytest.skip(f"{SCRIPTS} is missing: no public script was tried (see SITE_POLICY_SCRIPTS)")
    rows = SCRIPTS.read_text().splitlines()[:: 1 if full else 5]
    cases = [Case(["sbatch"], json.loads(row)["script"]) for row in rows]

    def is_refused(case: Case) -> bool:
        """A GRES that this cluster lacks is no mistake in the options."""
        said = hosts.bare.run(case.argv, input=case.script).stderr
        return not SENT.search(said) and not re.search("Invalid (generic|GRES|TRES)", said)

    with ThreadPoolExecutor(4) as pool:
        refused = [case for case, no in zip(cases, pool.map(is_refused, cases), strict=True) if no]
    explained = [case for case in refused if re.search(r"stdin:\d+ \| ", hosts.note(case))]
    refusals = [(case, hosts.refusal(case)) for case in explained]
    mended = [with_fix(case.script, each) for case, each in refusals if "fix" in each]
    print(f"{len(explained)} of {len(refused)} refused scripts explained; {len(mended)} fixes")
    assert len(explained) >= 0.95 * len(refused) > 0, set(map(str, refused)) - set(
        map(str, explained)
    )
    assert mended and [each for each in mended if is_refused(Case(["sbatch"], each))] == []


def test_a_file_system_that_hangs_does_not_hold_the_command(client: Client) -> None:
    client.write("hangs.sh", "#!/bin/sh\ntrue\n")
    preloaded = f"{client.env.get('LD_PRELOAD', '')} {built('hanging_files.so')}"
    env = {"LD_PRELOAD": preloaded, "HANGING_FILES": str(client.write("hang", "all hangs.sh"))}
    result = client.run("sbatch --mem=1.5G hangs.sh", env=env, timeout=30)
    assert result.returncode == client.run("sbatch --mem=1.5G hangs.sh").returncode != 0
    assert "Invalid --mem" in result.stderr and "note" not in result.stderr
