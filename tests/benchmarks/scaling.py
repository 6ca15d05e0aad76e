"""How the plugin's added time and memory grow when one input grows tenfold."""

from collections.abc import Callable
from dataclasses import dataclass

from harness import Cluster, plugin_line

from .measure import BATCHES, Contender, Figure, peaks, report, times
from .rules import DEFAULTED, GOOD_JOB, as_policy, rules

_JOB = GOOD_JOB.format(defaulted=DEFAULTED)
_LINT = '[[rule]]\nname = "lint"\nlint = true\n'
_LISTED = '[[rule]]\nname = "listed"\nrequire.--account = { file = "accounts.txt" }\n'


@dataclass(frozen=True)
class Load:
    policy: str
    script: str = _JOB
    accounts: str = ""


def many_rules(count: int) -> Load:
    return Load(as_policy(rules(count)))


def long_list(lines: int) -> Load:
    others = "".join(f"project{number}\n" for number in range(lines - 1))
    return Load(_LISTED, accounts=others + "ab1234\n")


def long_script(size: int) -> Load:
    line = "echo one of the many lines of a very long script\n"
    return Load(as_policy(rules()) + _LINT, _JOB + line * ((size - len(_JOB)) // len(line)))


def many_directives(count: int) -> Load:
    repeated = "#SBATCH --comment=same\n" * count
    return Load(as_policy(rules()) + _LINT, GOOD_JOB.format(defaulted=DEFAULTED + repeated))


def report_growth(label: str, figures: dict[str, Figure]) -> None:
    small, large = (figures[f"plugin {size}"] - figures[f"bare {size}"] for size in "SL")
    report(f"added {label}, a tenth", f"{small:.2f}")
    report(f"added {label}, full size", f"{large:.2f}")
    report("growth", f"x{large / small:.1f}", "x10", large.median <= 10 * small.median)


def measure(title: str, make: Callable[[int], Load], size: int, rounds: int) -> None:
    with Cluster(slurmd=False) as cluster:
        contenders = {}
        for label, load in [("S", make(size // 10)), ("L", make(size))]:
            for name, plugstack in [("bare", []), ("plugin", [plugin_line("on_error=reject")])]:
                client = cluster.client(*plugstack, policy=load.policy)
                client.write("job.sh", load.script)
                client.write_etc("accounts.txt", load.accounts)
                contenders[f"{name} {label}"] = Contender(client, "sbatch -H job.sh")
        print(f"\n{title}")
        report_growth("ms", times(contenders, rounds))
        report_growth("MiB", peaks(contenders))


def run(rounds: int) -> None:
    fewer = max(rounds // 10, BATCHES)
    measure("500 rules", many_rules, 500, fewer)
    measure("A list file of 100,000 lines", long_list, 100_000, fewer)
    measure("A script of 4 MB", long_script, 4_000_000, fewer)
    measure("10,000 directives", many_directives, 10_000, fewer)
