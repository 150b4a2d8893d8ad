"""Which of the variables around a test command are for the tests."""

import re
from collections.abc import Mapping

from ratchet.workspace.detect import commands
from ratchet.workspace.detect.sources import Sources

MAX_FILES_READ = 1000
READ_BY_TOOLS = re.compile(
    r"PYTHON(PATH|WARNINGS|DEVMODE|UTF8|IOENCODING)|DJANGO_\w+|TZ|LANG|LC_ALL|NODE_ENV|NODE_OPTIONS|CGO_ENABLED"
    r"|GOEXPERIMENT|MPLBACKEND|QT_QPA_PLATFORM|SDL_\w+"
)
# They speak to the CI service or a terminal, or they are the sandbox's to set.
NEVER = re.compile(r"(GITHUB|GH|COVERAGE|TOX|CARGO)_?.*|.*COLOU?RS?|.*VERSIONS?|PATH|HOME|TERM|CI|PYTHON|OS")


def for_tests(sources: Sources, env: Mapping[str, str]) -> dict[str, str]:
    """Those with a known value that a runtime reads, or that the project's code names."""
    known = {name: value for name, value in env.items() if commands.is_literal([value]) and not NEVER.fullmatch(name)}
    unnamed = {name for name in known if not READ_BY_TOOLS.fullmatch(name)}
    if unnamed:
        for file in sources.matching("*.py", "*.js", "*.[cm]js", "*.ts", "*.go", "*.rs")[:MAX_FILES_READ]:
            unnamed -= set(re.findall(r"\w+", sources.text(file)))
    return {name: value for name, value in known.items() if name not in unnamed}
