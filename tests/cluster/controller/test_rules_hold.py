"""No request of an ordinary user gets past a rule that must hold, and no good one is refused.

Generated policies meet generated jobs and updates, by every route to the controller. A rule is
promised to hold if it has `must_hold`, or if `spolicy check --controller` does not list it. Slurm's
own record of each queued job must then satisfy it, by the manual's meaning of the facts.

SITE_POLICY_SEED chooses other cases. A failure shows the policy, the requests and the record.
"""

import itertools
import os
from collections import Counter

import pytest
from holds.rounds import SUBMISSIONS, UPDATES, Round, Tally
from holds.routes import Routes
from holds.site import private_site


def report(tally: Tally) -> str:
    """The number of failures of each kind, and an example of each."""
    counts = Counter(failure.kind for failure in tally.failures)
    examples = {failure.kind: failure.details for failure in reversed(tally.failures)}
    parts = [f"{count} times, {kind}:\n{examples[kind]}" for kind, count in counts.most_common()]
    return "\n\n".join([f"{len(tally.failures)} of {tally.cases} cases failed.", *parts])


def assert_not_vacuous(tally: Tally) -> None:
    for route in SUBMISSIONS + UPDATES:
        sent = tally.outcomes[route, "sent"]
        assert sent > tally.cases / 20, route
        for outcome in ("accepted", "refused", "plainly within"):
            assert tally.outcomes[route, outcome] > sent / 20, (route, outcome, tally.outcomes)
    assert tally.rules["promised"] > tally.rules["in all"] * 2 / 3
    assert len(tally.refusing_rules) >= 15, tally.refusing_rules


@pytest.mark.program("slurmrestd")
def test_promised_rules_hold_and_good_requests_pass(full: bool) -> None:
    seed = os.environ.get("SITE_POLICY_SEED", "0")
    cases = 10_000 if full else 1_000
    tally = Tally()
    with private_site() as cluster:
        routes = Routes(cluster)
        for number in itertools.takewhile(lambda _: tally.cases < cases, itertools.count()):
            Round(cluster, routes, tally, f"{seed}.{number}").run()
    if tally.failures:
        pytest.fail(report(tally), pytrace=False)
    assert_not_vacuous(tally)
