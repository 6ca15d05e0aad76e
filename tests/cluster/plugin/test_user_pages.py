"""--site-check, --site-rules and a refusal, as a user reads them."""

import contextlib
import os
import pty
import re
import termios

import pytest
from harness import CHECKOUT, USER, Client, Cluster, plugin_line

POLICY = """
[[rule]]
name = "an-hour"
default.--time = "1:00:00"

[[rule]]
name = "gpu-count"
when.partition = "gpu"
require.gpus_per_node = { min = 1, max = 4 }

[[rule]]
name = "even"
require.lua = "job.ntasks % job.nodes == 0"
message = "{ntasks} tasks do not spread evenly."
level = "warn"

[[rule]]
name = "whole-nodes"
when.partition = "gpu"
forbid.--exclusive = true
help = "Share the GPU nodes: they are scarce."

[[rule]]
name = "mistakes"
lint = true
"""


@pytest.fixture
def site(client: Client) -> Client:
    client.write_policy(POLICY)
    return client


def in_terminal(client: Client, line: str) -> list[str]:
    """The lines that a terminal of 80 columns shows, without their colours."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    shown = b""
    with (
        client.start(line, stdout=theirs, stderr=theirs),
        open(ours, "rb", buffering=0) as terminal,
    ):
        os.close(theirs)
        with contextlib.suppress(OSError):
            while chunk := terminal.read(4096):
                shown += chunk
    return re.sub(r"\x1b\[[\d;]*m", "", shown.decode()).splitlines()


def test_site_check_starts_with_the_verdict(site: Client) -> None:
    result = site.run("salloc --site-check -p gpu -N2 -c4 --mem=16G --gres=gpu:8")
    assert result.returncode == 1
    assert result.stdout == (
        "Verdict: reject\n\n"
        "salloc: error: the number of GPUs per node is 8, above the limit of 4 [gpu-count]\n"
        "  command line | --gres=gpu:8\n"
        "               | ^^^^^^^^^^^^\n"
        "  hint: Use --gres=gpu:4.\n\n"
        "The site:   sets --time=1:00:00 [an-hour]\n"
        "The job:    2 nodes, 8 CPUs, 16G per node, 16 GPUs, 01:00:00, partition gpu\n"
        "Can run:    yes\n\n"
        "salloc: note: this command meets the site's rules:\n"
        "  salloc --site-check -p gpu -N2 -c4 --mem=16G --gres=gpu:4\n"
    )


def test_site_check_says_why_an_accepted_job_cannot_run(site: Client) -> None:
    result = site.run("sbatch --site-check -p short -t 2:00:00 --wrap true", check=True)
    assert result.stdout.startswith("Verdict: accept, but the job cannot run on this cluster.\n")
    assert "hint: Use --time=01:00:00" in result.stdout and "Can run:    no\n" in result.stdout


@pytest.mark.parametrize("command", ["sbatch --wrap true", "salloc", "srun true"])
def test_site_check_lists_facts_and_rules_only_with_verbose(site: Client, command: str) -> None:
    program, _, rest = command.partition(" ")
    short, long = (site.run(f"{program} --site-check {flag} {rest}").stdout for flag in ("", "-v"))
    assert long.startswith(short) and "Facts:" not in short
    assert re.search(r"Facts:\n.*Rules:\n  an-hour +changes the job\n", long, re.DOTALL)


def test_site_check_names_the_rules_that_it_cannot_judge(client: Client) -> None:
    client.write_policy("[[rule]]\nname = 'few-nodes'\nlimit.nodes = { max = 2 }")
    client.write("hosts", "c1\n")
    shown = client.run("sbatch --site-check --nodefile=hosts --wrap true", check=True).stdout
    assert "nodes not known" in shown and shown.endswith("Not judged: few-nodes\n")


def test_site_rules_groups_the_rules_and_shows_no_source(site: Client) -> None:
    assert site.run("sbatch --site-rules").stdout == (
        "This site's rules for jobs:\n\n"
        "For all jobs:\n"
        "  - --time defaults to 1:00:00. [an-hour]\n"
        "  - The job should meet the site's condition on the number of tasks and the\n"
        "    number of nodes. (Only a warning.) [even]\n"
        "  - You are warned of common mistakes. [mistakes]\n\n"
        "In the partition gpu:\n"
        "  - The number of GPUs per node must be from 1 to 4. [gpu-count]\n"
        "  - Share the GPU nodes: they are scarce. [whole-nodes]\n"
    )


PRIVATE = f"""
[[rule]]
name = "short"
when.user = ["games", "{USER}"]
unless.groups = "mail"
limit.time = {{ max = 60 }}

[[rule]]
name = "known"
when.comment = "known"
require.user = ["games", "lp"]
forbid.lua = "job.user ~= 'games'"

[[rule]]
name = "known-or-held"
when.comment = "known"
require = [{{ user = "games" }}, {{ --hold = true }}]

[[rule]]
name = "deadline-of-games"
when = [{{ user = "games" }}, {{ groups = "mail" }}, {{ account = "elsewhere" }}]
exempt = ["short"]

[[rule]]
name = "big-runs"
when = [{{ user = ["games", "{USER}"], partition = "long" }}, {{ user = "lp" }}]
exempt = ["short"]
"""


def names_of_others_in(text: str) -> list[str]:
    return re.findall(r"\b(?:games|lp|elsewhere)\b", text)


def test_site_rules_names_no_user_but_the_reader(client: Client) -> None:
    client.write_policy(PRIVATE)
    own, other = (
        " ".join(client.run("sbatch --site-rules", user=user, check=True).stdout.split())
        for user in (USER, "root")
    )
    assert not names_of_others_in(own + other) and "mail" not in own + other
    assert "Not in force" not in own
    assert f'If the user is "{USER}", ' in own and f'"{USER}"' not in other
    assert re.search(r"Your exemptions: - If .*long.*exempt from short\. \[big-runs\]$", own)
    assert "xempt" not in other and "If the user is on a list that the site keeps" in other


@pytest.mark.parametrize("option", ["", "--site-check", "--site-check --verbose"])
def test_a_refusal_names_no_other_user(client: Client, option: str) -> None:
    client.write_policy(PRIVATE)
    result = client.run(f"sbatch {option} --comment=known -t 90 --wrap true", user=USER)
    printed = result.stdout + result.stderr
    assert printed.count("[known]") == 2 and "[known-or-held]" in printed and "[short]" in printed
    assert not names_of_others_in(printed)


def test_no_recipe_shows_users_a_template_or_lua(cluster: Cluster) -> None:
    client = cluster.client(plugin_line(f"policy={CHECKOUT}/conf/recipes"))
    lines = in_terminal(client, "sbatch --site-rules")
    assert len(lines) > 30
    assert not [line for line in lines if re.search(r"\{[a-z]|job\.\w", line) or len(line) > 80]


def test_a_terminal_gets_lines_that_fit_and_a_pipe_gets_whole_ones(site: Client) -> None:
    directive = f"#SBATCH --comment={'x' * 70} --gres=gpu:8 --job-name={'y' * 70}"
    site.write("job.sh", f"#!/bin/sh\n{directive}\ntrue\n")
    lines = in_terminal(site, "sbatch -p gpu job.sh")
    assert max(map(len, lines)) <= 80
    [carets] = [line for line in lines if "^" in line]
    assert lines[lines.index(carets) - 1][carets.index("^") :].startswith("--gres=gpu:8")
    assert "above the limit of 4 [gpu-count]\n" in site.run("sbatch -p gpu job.sh").stderr
