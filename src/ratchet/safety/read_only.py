"""Which commands only read. A command that is not listed here is taken to write."""

import re
from collections.abc import Sequence

# Each program, with a pattern for the options that make it write, run something, follow links or read a list of files.
PROGRAMS = {
    **dict.fromkeys(["cat", "head", "tail", "pwd", "echo", "true", "false", "which", "stat", "cut", "tr", "nl"], ""),
    **dict.fromkeys(["basename", "dirname", "cmp", "comm", "seq", "whoami", "uname", "tac", "rev", "cd", "sleep"], ""),
    "ls": r"-\w*L|--der",
    "wc": r"--f",
    "du": r"--f|-\w*L|--der",
    "diff": r"-\w*r|--rec",
    "grep": r"-\w*R|--der",
    "rg": r"--pre|--hostname-bin|--follow|--search-zip|-\w*[Lz]",
    "sort": r"-\w*[oT]|--[oct]|--fi",
    "tree": r"-\w*[olR]",
    "find": r"-(delete|exec|ok|fprint|fls|L$|follow|files0)",
}
GIT = {
    *("status", "log", "diff", "show", "blame", "grep", "shortlog", "describe"),
    *("ls-files", "ls-tree", "rev-parse", "rev-list", "merge-base", "cat-file"),
}
_GIT_UNSAFE = re.compile(r"--ou|--ext|--op|-\w*O|--textc|--filters|--help").match
_GIT_LISTS = re.compile(r"(branch|tag|remote)( (-[arvl]+|--list|--all|--show-current))*|stash list|reflog").fullmatch
# The words of these are text, not paths.
NO_PATHS = {"echo", "tr", "seq", "basename", "dirname", "which", "sleep"}
# These show a file's name or size, never what it holds.
NAMES_ONLY = {"ls", "stat", "du", "find", "tree", "wc"}


def only_reads(words: Sequence[str]) -> bool:
    name, rest = words[0], words[1:]
    if name == "git":
        rest = rest[1:] if rest[:1] == ["--no-pager"] else rest
        return bool(rest and (_GIT_LISTS(" ".join(rest)) or (rest[0] in GIT and not any(map(_GIT_UNSAFE, rest)))))
    if name == "sed":
        printing = len(rest) > 1 and rest[0] == "-n" and re.fullmatch(r"\d+(,(\d+|\$))?p", rest[1])
        return bool(printing) and not any(word.startswith("-") for word in rest[2:])
    if name == "uniq":  # a second operand would be written to
        return sum(word == "-" or not word.startswith("-") for word in rest) <= 1 and "--" not in rest
    return name in PROGRAMS and not (PROGRAMS[name] and any(re.match(PROGRAMS[name], word) for word in rest))
