"""The manual's table of what the gate cannot enforce agrees with `spolicy check --controller`."""

import json
import re
from collections.abc import Mapping
from typing import Any

import pytest
from harness import CHECKOUT, Client
from support.spolicy_tools import spolicy

PAGE = (CHECKOUT / "man/spank-site-policy.8.md").read_text()
SECTION = PAGE.split("### What the gate cannot enforce")[1].split("\n#")[0]
# Each row's kind of rule, and the first word of what the gate does with it.
ROWS = dict(re.findall(r"(?m)^\| (.*) \| (\w+).* \|$", SECTION)[1:])
LISTS = {"client_only": "Never", "partly_judged": "Misses"}

# A row that names facts or options starts with one of these.
READS = "Reads `"
COMPARES = "Compares the value of `"
READS_ON_UPDATE = "Reads a fact that an update can change, and also `"
REWRITES = "Rewrites `"
# A rule of each of those kinds, in which {} stands for the name.
RULES = {
    READS: "forbid.{} = true",
    COMPARES: """forbid.lua = 'job["{}"] == 1'""",
    READS_ON_UPDATE: "when.nodes = 2\nforbid.{} = true",
    REWRITES: "set.{}.lua = 'nil'",
}
OTHER_OPTIONS = "Reads or rewrites an option that is not named in this section"
# For every other row, the rest of a policy whose first rule is of that kind.
EXAMPLES = {
    OTHER_OPTIONS: "set.--export = 'NONE'",
    "Has `lint`": "lint = true",
    "Uses `first_fit`": "default.--partition = { first_fit = ['a', 'b'] }",
    "Is a rewrite, under `rewrite_in_controller = false`": (
        "default.--time = '60'\n[site]\nrewrite_in_controller = false"
    ),
    "Applies only to some values of `command`": "when.command = 'sbatch'\nlimit.time.max = 60",
    "Tells salloc from srun": "forbid.command = 'srun'",
    "Reads a site option that has a default": (
        "require.--site-x = true\n[option.x]\nhelp = 'x'\nvalue = 'X'\ndefault = 'a'"
    ),
    "Reads an option that only the plugin can rewrite": (
        "require.--mem = true\n[[rule]]\nname = 'b'\nwhen.os = 'x'\nset.--mem = '1G'"
    ),
    "Computes a fact's name in Lua": "forbid.lua = 'job[job.comment]'",
    "Has an exemption of any of these kinds": (
        "forbid.gpus = true\n[[rule]]\nname = 'b'\nwhen.--nodes = true\nexempt = true"
    ),
    "Has a `cap` that another option gets past": "cap.--mem = '4G'",
    "Unsets only one of `--gres` and `--gpus-per-node`": "unset = ['--gres']",
    'Is in a policy whose `mode` is not `"enforce"`': "forbid.gpus = true\n[site]\nmode = 'off'",
}


def quoted_names(text: str) -> set[str]:
    return set(re.findall(r"`([^`]+)`", text.replace(".KEY", ".NAME")))


def names_in_rows(start: str) -> dict[str, str]:
    rows = (row for row in ROWS if row.startswith(start))
    return {name: ROWS[row] for row in rows for name in quoted_names(row)}


def every_fact_and_option(client: Client) -> set[str]:
    """Leaves out the other names for an option: that without dashes, and --tasks-per-node."""
    clause = json.loads(spolicy(client, "schema").stdout)["definitions"]["clause"]
    families = (re.fullmatch(r"\^([\w.]+)\\\.", pattern) for pattern in clause["patternProperties"])
    return {f"{family[1]}.NAME" for family in families if family} | {
        name
        for name, schema in clause["properties"].items()
        if schema.get("$ref", "").endswith("/matcher")
        and not schema["description"].endswith("after the rewrites.")
        and name != "--tasks-per-node"
    }


def check(client: Client, rules: Mapping[str, str]) -> Any:
    client.write_policy("".join(f"[[rule]]\nname = '{n}'\n{body}\n" for n, body in rules.items()))
    return json.loads(spolicy(client, "check --controller --json").stdout)


def check_each_name(client: Client, kind: str, names: set[str]) -> Any:
    return check(client, {name: RULES[kind].format(name) for name in names})


def listed(result: Any) -> dict[str, str]:
    """Each rule that was listed, with the word that its row should have."""
    return {rule: word for key, word in LISTS.items() for rule in result[key]}


@pytest.mark.parametrize("kind", RULES)
def test_it_names_exactly_the_facts_and_options_that_are_listed(client: Client, kind: str) -> None:
    names = every_fact_and_option(client)
    options = {name for name in names if name.startswith("--")}
    expected = dict.fromkeys(options - quoted_names(SECTION), ROWS[OTHER_OPTIONS])
    if kind != READS:
        names = options | {"env.NAME"}
    if kind != REWRITES:
        expected |= {name: word for name, word in names_in_rows(READS).items() if name in names}
    result = check_each_name(client, kind, names)
    if kind == REWRITES:
        # No rule may rewrite --wrap, or an option that this Slurm lacks.
        for error in result["errors"]:
            expected.pop(error["rule"], None)
    assert listed(result) == expected | names_in_rows(kind)
    assert names_in_rows(kind).keys() <= names


@pytest.mark.parametrize("row", EXAMPLES)
def test_a_rule_of_each_other_row_is_listed(client: Client, row: str) -> None:
    assert listed(check(client, {"a": EXAMPLES[row]}))["a"] == ROWS[row]


def test_every_row_is_tested() -> None:
    assert {row for row in ROWS if not row.startswith(tuple(RULES))} == EXAMPLES.keys()


def test_some_row_gives_each_reason_in_the_source(client: Client) -> None:
    """So a new kind of rule that the gate cannot enforce needs a new row."""
    results = [check(client, {"a": example}) for example in EXAMPLES.values()]
    results += [check_each_name(client, kind, set(names_in_rows(kind))) for kind in RULES]
    reasons = "\n".join(why for each in results for key in LISTS for why in each[key].values())
    source = (CHECKOUT / "spank/job_desc/controller_visibility.cpp").read_text()
    strings = re.findall(r'"([^"\n]*)"', re.sub("(//|#include).*", "", source))
    phrases = {part for text in strings for part in text.split("{}") if len(part) > 20}
    assert len(phrases) > 15
    assert {phrase for phrase in phrases if phrase not in reasons} == set()
