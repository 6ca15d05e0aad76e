"""The parser reads a submission as the installed Slurm does.

--full runs every case, and -s prints the counts. $SITE_POLICY_SEED is the first seed of the
generated submissions, and $SITE_POLICY_SCRIPTS names the file of public scripts.
"""

import collections
import json
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from differential import generate, ours
from differential.oracle import Oracle
from differential.ours import Case
from harness import SHARED, built

SCRIPTS = Path(os.environ.get("SITE_POLICY_SCRIPTS", SHARED / "script-headers.jsonl"))


@pytest.fixture(scope="module")
def oracle() -> Iterator[Oracle]:
    with Oracle.cluster() as cluster:
        yield Oracle(cluster)


def assert_agreement(oracle: Oracle, cases: Sequence[Case], *, least_accepted: float) -> None:
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(oracle.differences, cases, ours.read(cases)))
    verdicts = collections.Counter(verdict for verdict, _ in outcomes)
    paired = zip(cases, outcomes, strict=True)
    failures = [f"{case}\n  {found}" for case, (_, found) in paired if found]
    print(f"{len(cases) - len(failures)} of {len(cases)} agree; Slurm's verdicts: {dict(verdicts)}")
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)
    assert verdicts["accepted"] >= least_accepted * len(cases), "too few values were compared"


@pytest.mark.parametrize("command", ["sbatch", "salloc", "srun"])
def test_the_option_table_is_slurms(oracle: Oracle, command: str) -> None:
    printed = oracle.client.run([command], env={"PRINT_OPTION_TABLE": "1"}, check=True).stdout
    arities = ["none", "required", "optional"]
    slurms = {
        (name, arities[int(arity)], letter)
        for _, name, arity, letter in map(str.split, printed.splitlines())
    }
    rows = {(name, row["arity"], row["letter"] or "-") for name, row in ours.table(command).items()}
    assert not slurms - rows, f"parser/options/option_table.cpp lacks {sorted(slurms - rows)}"
    lacking = {name for name, _, _ in rows - slurms}
    assert lacking <= {"x11"}, f"this {command} lacks {sorted(rows - slurms)}"
    if lacking:
        pytest.skip("the other options agree, but this Slurm was built without X11")


def test_agrees_on_public_scripts(oracle: Oracle, full: bool) -> None:
    if not SCRIPTS.exists():
        pytest.skip(
            f"{SCRIPTS} is missing: no public script was compared (see SITE_POLICY_SCRIPTS)"
        )
    lines = SCRIPTS.read_text().splitlines()[:: 1 if full else 20]
    cases = [Case(["sbatch"], json.loads(line)["script"]) for line in lines]
    assert_agreement(oracle, cases, least_accepted=0.8)


def test_agrees_on_each_value(oracle: Oracle, full: bool) -> None:
    cases = list(generate.each_value())[:: 1 if full else 7]
    assert_agreement(oracle, cases, least_accepted=0.4)


def test_agrees_on_generated_submissions(oracle: Oracle, full: bool) -> None:
    cases = generate.generated(int(os.environ.get("SITE_POLICY_SEED", 0)), 5000 if full else 300)
    assert_agreement(oracle, cases, least_accepted=0.4)


@pytest.mark.parametrize(
    "line",
    [
        "sbatch job.sh",
        "sbatch -D there job.sh",
        "sbatch -D there ./job.sh",
        "sbatch -D bin only-here.sh",
        "sbatch on-path.sh",
        "sbatch nowhere.sh",
        "sbatch there",
        "sbatch --bbf buffers job.sh",
        "sbatch --bbf buffers : job.sh",
        "sbatch --uid root --gid 0 job.sh",
        "sbatch --uid no-such-user job.sh",
        "sbatch --gid no-such-group job.sh",
    ],
)
def test_explain_finds_the_script_and_the_user_that_sbatch_finds(oracle: Oracle, line: str) -> None:
    client = oracle.client
    for name in ["job.sh", "there/job.sh", "only-here.sh", "bin/job.sh", "bin/on-path.sh"]:
        client.write(name, f"#!/bin/sh\n#SBATCH --comment={name}\n" + "true\n" * 10)
    client.write("buffers", "#BB create_persistent\n")
    environment = {"PATH": f"{client.work}/bin:{client.env['PATH']}"}
    slurm = oracle.ask(Case(line.split(), environment=environment))
    explained = client.run(
        f"{built('spolicy')} explain --offline --json -- {line}", env=environment
    )
    reading = json.loads(explained.stdout)
    assert reading["verdict"] == ("accept" if slurm.kind == "accepted" else "invalid")
    comments = [each["given"]["--comment"]["text"] for each in reading["components"]]
    assert comments == [each["comment"] for each in slurm.components]
