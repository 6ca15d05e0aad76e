"""Generates policies and jobs, and follows each offered fix to the letter."""

import json
import random
import re
import shlex
from dataclasses import dataclass
from typing import Any

from harness import Client, Cluster, built, plugin_line

CPUS, GPUS, GIB = [1, 2, 4, 6, 8, 16], [1, 2, 3, 4], ["2G", "4G", "8G", "30G", "64G"]
# A fact, the values of a limit on it, and those of a minimum.
BOUNDS = [
    ("time", ["30", "4:00:00", "1-0"], ["10", "20"]),
    ("--time", ["2:00:00", "2-0"], ["5"]),
    ("nodes", [1, 2, 3], [2]),
    ("ntasks", [2, 4, 8, 16], [2]),
    ("cpus", [8, 12, 16, 32], [2, 4, 8]),
    ("cpus_per_node", [8, 16], [2, 4]),
    ("cpus_per_gpu", [4, 8], [2]),
    ("gpus", [2, 4, 6], [1, 2]),
    ("gpus_per_node", [2, 4], [1]),
    ("mem", ["16G", "32G", "64G"], ["1G", "4G"]),
    ("mem_per_cpu", ["2G", "4G", "8G"], ["500M"]),
    ("mem_per_gpu", ["16G", "32G"], ["2G"]),
    ("licenses.matlab", [1, 2], []),
    ("array_size", [5, 20], []),
]
OTHER_RULES = [
    "require.--time = true",
    "require.gpus = true",
    "require.cpus = [4, 8, 16]",
    "forbid.--gpus = true",
    "forbid.--exclusive = true",
    "forbid.--mem = true",
    "forbid.time = { above = '12:00:00' }",
    "require.lua = 'job.cpus * job.time <= 8 * 1440'",
    "require.lua = 'job.mem <= 40 * 1024'",
    "require = [{ nodes = { max = 1 } }, { time = { max = 60 } }]",
    "when.cpus = { above = 24 }\nmessage = 'That is too many CPUs.'",
    "limit = { cpus = { max = 8 }, mem = { max = '16G' } }\nmessage = 'That is too large.'",
    "default.--mem-per-cpu = '3G'",
    "cap.--time = '3-0'",
]


def generated_rule(chance: random.Random) -> str:
    if chance.random() < 0.3:
        return chance.choice(OTHER_RULES)
    fact, most, least = chance.choice(BOUNDS)
    bound, values = ("min", least) if least and chance.random() < 0.25 else ("max", most)
    level = "\nlevel = 'warn'" if chance.random() < 0.1 else ""
    return f"limit.{fact} = {{ {bound} = {json.dumps(chance.choice(values))} }}{level}"


def generated_options(chance: random.Random) -> dict[str, str | None]:
    """Of each group, at most one option."""
    gpus = {"gres": f"gpu:{chance.choice(GPUS)}", "gpus": 4, "gpus-per-node": chance.choice(GPUS)}
    groups: list[dict[str, Any]] = [
        {"time": chance.choice(["8", "45", "6:00:00", "3-0", "0"])},
        {"nodes": chance.choice([1, 2, 4, "2-4"])},
        {"ntasks": chance.choice([4, 8, 20]), "ntasks-per-node": chance.choice([1, 2, 4])},
        {"cpus-per-task": chance.choice(CPUS[:5]), "exclusive": None},
        {"mem": chance.choice([*GIB, "100G", "0"]), "mem-per-cpu": chance.choice(GIB[:2])},
        {**gpus, "gres": f"gpu:a100:{chance.choice(GPUS)}"},
        {"licenses": f"matlab:{chance.choice(GPUS)}", "array": chance.choice(["1-8", "0-99:2%4"])},
    ]
    chosen = [chance.choice(list(group.items())) for group in groups if chance.random() < 0.65]
    return {f"--{name}": None if value is None else str(value) for name, value in chosen}


@dataclass(frozen=True)
class Job:
    options: dict[str, str | None]
    in_script: frozenset[str]

    def following(self, fixes: list[dict[str, str | None]]) -> "Job":
        options = dict(self.options)
        for edit in fixes:
            options[str(edit["option"])] = edit.get("value")
            if edit.get("value", "") is None:
                del options[str(edit["option"])]
        return Job(options, self.in_script)

    def command(self, client: Client) -> list[str]:
        """Writes the script too."""
        words = {name: f"{name}={text}" if text else name for name, text in self.options.items()}
        lines = [f"#SBATCH {word}\n" for name, word in words.items() if name in self.in_script]
        client.write("job.sh", f"#!/bin/sh\n{''.join(lines)}true\n")
        typed = [word for name, word in words.items() if name not in self.in_script]
        return ["sbatch", "--hold", "--partition=gpu", *typed, "job.sh"]


def findings_of(client: Client, job: Job) -> list[Any]:
    printed = client.run([built("spolicy"), "explain", "--json", "--", *job.command(client)])
    result = json.loads(printed.stdout)
    assert result["verdict"] != "invalid", (job, printed)
    return [each for each in result["findings"] if each["level"] in ("reject", "warn")]


def rules_of(findings: list[Any]) -> set[str]:
    return {each["rule"] for each in findings}


def check_fixes(client: Client, bare: Client, job: Job, findings: list[Any]) -> None:
    fixed = [each for each in findings if "fix" in each]
    for finding in fixed:
        for edit in finding["fix"]:
            assert "=".join(filter(None, edit.values())) in finding["hint"], finding
    every_edit = [edit for each in fixed for edit in each["fix"]]
    for targets, edits in [*(([each], each["fix"]) for each in fixed), (fixed, every_edit)]:
        mended = job.following(edits)
        after = rules_of(findings_of(client, mended))
        assert after <= rules_of(findings) - rules_of(targets), edits
        taken = bare.run(mended.command(bare))
        assert taken.returncode == 0, (edits, taken)


def test_a_fix_removes_its_finding_and_slurm_takes_the_result(cluster: Cluster, full: bool) -> None:
    client, bare = cluster.client(plugin_line("on_error=reject")), cluster.client()
    found = fixed = corrected = 0
    for seed in range(3000 if full else 150):
        chance = random.Random(seed)
        rules = [generated_rule(chance) for _ in range(chance.randint(1, 5))]
        client.write_policy("".join(f"[[rule]]\nname = 'r{n}'\n{r}\n" for n, r in enumerate(rules)))
        options = generated_options(chance)
        job = Job(options, frozenset(name for name in options if chance.random() < 0.4))
        if bare.run(job.command(bare)).returncode != 0:
            continue
        findings = findings_of(client, job)
        found += len(findings)
        fixed += sum("fix" in each for each in findings)
        shown = f"seed {seed}: {rules} {job}"
        for finding in findings:
            if "fix" not in finding:
                print("NO FIX", shown, finding)
                assert not re.search(r"=\d", finding["hint"]), shown
        try:
            check_fixes(client, bare, job, findings)
        except AssertionError as error:
            raise AssertionError(shown) from error
        refusal = client.run(job.command(client)).stderr
        if "this command meets" in refusal:
            corrected += 1
            taken = client.run(["sh", "-c", refusal.splitlines()[-1]])
            assert taken.returncode == 0, (shown, refusal, taken)
    print(f"{fixed} of {found} findings have a fix; {corrected} corrected commands")
    assert fixed >= 0.9 * found
    assert corrected > found / 4


def test_the_corrected_command_keeps_the_users_text_as_text(
    client: Client, cluster: Cluster
) -> None:
    client.write_policy("[[rule]]\nname = 'hour'\nlimit.time = { max = 60 }")
    text = 'it\'s $(touch x) `touch x` \\ "é" *'
    refused = client.run(["sbatch", "-H", "-t2-0", f"--comment={text}", "--wrap", f"echo {text}"])
    job_id = client.run(["sh", "-c", refused.stderr.splitlines()[-1]]).job_id
    assert client.run(f"squeue -h -j {job_id} -o '%l %k'").stdout == f"1:00:00 {text}\n"
    assert not (client.work / "x").exists()
    piped = client.run("sbatch -t2-0", input="#!/bin/sh\ntrue\n")
    assert piped.stderr.endswith("with site policy.\n")


def test_a_value_from_the_environment_is_overridden_or_unset(client: Client) -> None:
    client.write_policy("[[rule]]\nname = 'r'\nlimit.time.max = 60\nforbid.--exclusive = true")
    line = shlex.split("sbatch -H --wrap true")
    long = client.run(line, env={"SBATCH_TIMELIMIT": "2-0"})
    assert long.stderr.endswith("\n  sbatch --time=01:00:00 -H --wrap true\n")
    whole = client.run([*line, "-t5"], env={"SBATCH_EXCLUSIVE": "user"})
    assert "hint: Remove $SBATCH_EXCLUSIVE from your environment.\n" in whole.stderr
    assert whole.stderr.endswith("with site policy.\n")


def test_the_hint_after_slurms_refusal_meets_the_policy(client: Client) -> None:
    line = "sbatch --gres=gpu:v100:1 --wrap true"
    assert "--partition=gpu" in client.run(line).stderr
    client.write_policy("[[rule]]\nname = 'closed'\nforbid.partition = 'gpu'")
    assert client.run(line).stderr.endswith("hint: Use --gres=gpu:a100:1.\n")
