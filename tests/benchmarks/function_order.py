"""Writes the linker script that keeps together the functions which an accepted job runs."""

import itertools
import os
import re
import subprocess
from collections import defaultdict

from harness import CHECKOUT, Client, Cluster, built

from .recipes import recipes_client
from .submission import SUBMIT, make_clients, make_snapshot_clients

HEAD = """\
/* The functions that an accepted job runs. The kernel maps a library in pieces of 64 KiB, so with
   these side by side a submission takes fewer page faults. tests/order-functions writes this file.
   A name that is out of date costs only time. */
SECTIONS {
  .text.first : {
    *(.text.startup .text.startup.*)
    *libboost_program_options.a:*(.text)
    *libpcre2-8.a:*pcre2_compile.o(.text)
    *libpcre2-8.a:*pcre2_context.o(.text)
    *libpcre2-8.a:*pcre2_dfa_match.o(.text)
    *libpcre2-8.a:*pcre2_match_data.o(.text)
    *libpcre2-8.a:*pcre2_string_utils.o(.text)
"""
TAIL = "  }\n} INSERT BEFORE .text;\n"


def functions_run(client: Client) -> set[str]:
    tool = (
        "valgrind --tool=callgrind --demangle=no --compress-strings=no --callgrind-out-file=calls"
    )
    client.run(f"{tool} {SUBMIT}", check=True, timeout=300)
    names, in_plugin = set(), False
    for line in (client.work / "calls").read_text().splitlines():
        if line.startswith("ob="):
            in_plugin = line.endswith("/site_policy.so")
        elif in_plugin and (name := re.match(r"fn=(\w+)", line)):
            names.add(name[1])
    return names


def short_names() -> dict[str, list[str]]:
    """For each function, the start of each of its names, as long as no other function has it.

    A constructor has two names, and only one of them is its section's.
    """
    listed = subprocess.check_output(["nm", built("site_policy.so")], text=True)
    symbols = re.findall(r"(\w+) [tTwW] (\w+)", listed)
    lengths = {name: 40 for _, name in symbols}
    for pair in itertools.pairwise(sorted(lengths)):
        for name in pair:
            lengths[name] = max(lengths[name], len(os.path.commonprefix(pair)) + 1)
    by_address = defaultdict(list)
    for address, name in symbols:
        by_address[address].append(name[: lengths[name]])
    return {name: by_address[address] for address, name in symbols}


def main() -> None:
    with Cluster(slurmd=False) as cluster:
        clients = [
            make_clients(cluster, with_defaults)["plugin"] for with_defaults in (False, True)
        ]
        clients.append(make_snapshot_clients(cluster)["plugin"])
        clients += [recipes_client(cluster, with_snapshot) for with_snapshot in (False, True)]
        runs = [sorted(functions_run(client)) for client in clients]
    short = short_names()
    names = dict.fromkeys(each for run in runs for name in run for each in short.get(name, []))
    lines = "".join(f"    *(.text.{name}*)\n" for name in names)
    (CHECKOUT / "spank/plugin/function_order.ld").write_text(HEAD + lines + TAIL)
    print(f"Listed {len(names)} functions")


if __name__ == "__main__":
    main()
