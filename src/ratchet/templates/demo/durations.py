"""Turns text such as "1h 30m" into seconds."""

import re

UNITS = {"h": 3600, "m": 60, "s": 1}


def parse(text: str) -> int:
    parts = re.findall(r"(\d+)([hms])", text)
    if not parts:
        raise ValueError(f"not a duration: {text!r}")
    return sum(int(number) * UNITS[unit] for number, unit in parts)
