"""Prints the totals of the JUnit files in a folder, as GoogleTest and pytest write them."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags or case.get("status") == "notrun" else "passed"


def main(folder: str, failed_stages: str) -> None:
    totals = Counter(
        outcome(case)
        for path in Path(folder).glob("*.xml")
        for case in ElementTree.parse(path).iter("testcase")
    )
    if totals["skipped"]:
        print(f"{totals['skipped']} SKIPPED, for the reasons above")
    # A program that crashes writes no file.
    print(f"{totals['passed']} passed, {max(totals['failed'], int(failed_stages))} failed")


if __name__ == "__main__":
    main(*sys.argv[1:])
