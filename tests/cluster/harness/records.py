"""Reads what `scontrol show` prints."""

import re

_FIELD = re.compile(r"(?:^| )([A-Z][\w:/]*)=")
# Free text, which takes the rest of its line.
_TEXT = re.compile(
    r"(?:^| )(JobName|\w*Comment|Extra|Command|SubmitLine|WorkDir|Std(?:In|Out|Err))=(.*)"
)


def parse_record(text: str) -> dict[str, str]:
    record = {}
    for line in text.split("\n"):
        fields = line.strip()
        if free := _TEXT.search(fields):
            record[free[1]] = free[2]
            fields = fields[: free.start()]
        parts = _FIELD.split(fields)
        record.update(zip(parts[1::2], map(str.strip, parts[2::2]), strict=True))
    return record


def parse_records(text: str) -> list[dict[str, str]]:
    return [record for part in text.split("\n\n") if (record := parse_record(part))]
