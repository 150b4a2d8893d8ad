"""What a sandboxed command may see: the system, the toolchains on PATH, and the paths that it is given."""

import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ratchet.core import paths
from ratchet.safety.shell import NEVER_PROMPT

SYSTEM = "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /sys /nix/store /snap /var/cache/fontconfig"
PRIVATE = "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private /run"
# What a program needs from beside its bin folder. The rest of that folder may hold credentials, as ~/.cargo does.
BESIDE_BIN = "bin lib lib64 libexec include pyvenv.cfg versions version plugins pyenv.d registry pkg src ssl"
UNDER_HOME = ".rustup/toolchains .rustup/settings.toml .local/share/uv/python .local/share/uv/tools"
PASSED_ON = "PATH LANG LANGUAGE LC_ALL LC_CTYPE TZ USER LOGNAME CI JAVA_HOME GOROOT PYENV_VERSION"
FOR_NETWORK = ("UV_", "PIP_", "SSL_", "NPM_CONFIG_", "NODE_EXTRA_CA", "REQUESTS_CA", "CURL_CA", "GIT_SSL")


@dataclass(frozen=True)
class Policy:
    read: Sequence[Path] = ()
    write: Sequence[Path] = ()
    hide: Sequence[Path] = ()
    network: bool = False

    def view(self) -> list[tuple[str, str]]:
        """Each path with its access, outermost first: an inner entry overrides an outer one."""
        resolver = [Path("/etc/resolv.conf").resolve()] if self.network else []
        access: dict[str, str] = {}
        for kind, entries in (
            ("read", [*map(Path, SYSTEM.split()), *resolver, *self.read]),
            ("hide", [*map(Path, PRIVATE.split()), Path.home(), paths.home(), *self.hide]),
            ("write", self.write),
        ):
            for entry in filter(os.path.exists, entries):
                access[os.path.realpath(entry)] = kind
                if kind != "hide":
                    access[os.path.abspath(entry)] = kind  # a link must resolve inside the sandbox too
        access.pop("/", None)
        view: dict[str, str] = {}
        for path in sorted(access):
            outer = next((view[str(parent)] for parent in Path(path).parents if str(parent) in view), None)
            if access[path] != outer:
                view[path] = access[path]
        return list(view.items())


def toolchains() -> list[Path]:
    return list(_toolchains(os.environ.get("PATH", ""), Path.home()))


@cache
def _toolchains(search_path: str, home: Path) -> tuple[Path, ...]:
    found = [Path(sys.prefix), Path(sys.base_prefix), *(home / name for name in UNDER_HOME.split())]
    for folder in map(Path, search_path.split(os.pathsep)):
        if folder.is_absolute():
            found.append(folder)
            if folder.name in ("bin", "shims") and folder.parent != home:
                found += [folder.parent / name for name in BESIDE_BIN.split()]
    return tuple(path for path in found if not home.is_relative_to(path) and os.path.exists(path))


def environment(temporary: Path, network: bool = False) -> dict[str, str]:
    """An environment built from a list of harmless names, so that no key can be in it."""
    names: Iterable[str] = PASSED_ON.split()
    if network:
        names = [*names, *(n for n in os.environ if n.upper().startswith(FOR_NETWORK) or n.upper().endswith("_PROXY"))]
    roots = {"PYENV_ROOT": ".pyenv", "RUSTUP_HOME": ".rustup", "UV_PYTHON_INSTALL_DIR": ".local/share/uv/python"}
    moved = {name: os.environ.get(name, str(Path.home() / folder)) for name, folder in roots.items()}
    return (
        {name: os.environ[name] for name in names if name in os.environ and "PUBLISH" not in name}
        | {name: folder for name, folder in moved.items() if os.path.isdir(folder)}
        | NEVER_PROMPT
        | {"HOME": str(temporary), "TMPDIR": str(temporary)}
    )
