"""Turns events into what scrolls by. Everything from a model or a tool passes through `printable`."""

import io
import re
import threading
from collections.abc import Callable

from rich.console import Console, RenderableType
from rich.text import Text

from ratchet.core import events
from ratchet.core.text import count, one_line, printable
from ratchet.ui import output
from ratchet.ui.markup import rendered

PREVIEW_LINES, RESULT_LINES, DIFF_LINES = 8, 6, 60
DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_FENCE = re.compile(r"\s*(`{3,}|~{3,})(.*)")


class Blocks:
    """Cuts streaming Markdown into finished blocks, so that each is rendered once however long the answer grows."""

    def __init__(self) -> None:
        self.lines, self.partial, self.fence = list[str](), "", ""

    def feed(self, text: str) -> list[str]:
        finished = []
        *whole, self.partial = (self.partial + text).split("\n")
        for line in whole:
            if not self.fence and self.lines and not self.lines[-1].strip() and line[:1].strip():
                finished.append("\n".join(self.lines))  # an indented line would still belong to the block
                self.lines = []
            self.lines.append(line)
            if mark := _FENCE.fullmatch(line):
                closes = self.fence and mark[1].startswith(self.fence) and not mark[2].strip()
                self.fence = "" if closes else self.fence or ("" if "`" in mark[2] else mark[1])
        return finished

    def rest(self, lines: int | None = None) -> str:
        return "\n".join([*self.lines[-lines if lines else 0 :], self.partial])


class View:
    def __init__(self, write: Callable[[str], None], columns: Callable[[], int], verbose: bool) -> None:
        self._write, self._columns, self._verbose = write, columns, verbose
        self._blocks, self._subjects, self._lock = Blocks(), dict[str, str](), threading.Lock()
        self.approved_diff = ""
        self.activity = ""
        self._spaced = True

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.TextDelta(agent=""):
                for block in self._blocks.feed(event.text):
                    self.markdown(block)
            case events.Replied(agent=""):
                self.flush()
            case events.Retrying(agent=""):
                self._blocks = Blocks()
            case events.ToolStarted():
                self.activity, self._subjects[event.id] = event.name, event.subject
        if isinstance(event, events.ToolFinished) and not self._verbose:
            self._result(event)
        else:
            for text, style in output.lines(event, self._verbose):
                self.text(text.removeprefix("  "), "bold" if isinstance(event, events.ToolStarted) else style)
        if isinstance(event, events.ToolFinished):
            self.activity = ""
            if event.diff != self.approved_diff:
                self.diff(event.diff, DIFF_LINES)

    def flush(self) -> None:
        rest, self._blocks = self._blocks.rest(), Blocks()
        self.markdown(rest)

    def preview(self) -> str:
        blocks = self._blocks
        if not (text := printable(blocks.rest(PREVIEW_LINES)[-2000:])).strip():
            return ""
        shown = self._render(Text(text, "dim") if blocks.fence else rendered(text))
        return "".join(shown.splitlines(keepends=True)[-PREVIEW_LINES:])

    def markdown(self, text: str) -> None:
        if text.strip():
            lines = self._render(rendered(text)).splitlines()
            filled = [index for index, line in enumerate(lines) if printable(line).strip()] or [0]
            self._put("\n" * (not self._spaced) + "\n".join(lines[filled[0] : filled[-1] + 1]) + "\n\n")

    def text(self, text: str, style: str = "") -> None:
        self.show(Text(printable(text), style))

    def diff(self, diff: str, limit: int | None = None) -> None:
        if lines := [line for line in printable(diff).split("\n") if line]:
            shown = Text("\n").join(Text(line, DIFF_STYLES.get(line[0], "")) for line in lines[:limit])
            self.show(
                shown + Text(f"\n… {count(len(lines) - limit, 'more line')}; see /diff", "dim")
                if limit and len(lines) > limit
                else shown
            )

    def show(self, renderable: RenderableType) -> None:
        self._put(self._render(renderable))

    def _put(self, ansi: str) -> None:
        with self._lock:  # parallel reads finish on other threads
            self._write(ansi)
            self._spaced = ansi.endswith("\n\n")

    def _result(self, event: events.ToolFinished) -> None:
        subject, lines = self._subjects.pop(event.id, ""), event.text.rstrip().splitlines()
        if event.diff or not lines:
            return
        if event.failed or event.name.endswith("_command"):
            skipped = [f"… {count(len(lines) - RESULT_LINES, 'line')}"] * (len(lines) > RESULT_LINES)
            self.text(
                "\n".join(f"  {line[:300]}" for line in skipped + lines[-RESULT_LINES:]),
                "red" if event.failed else "dim",
            )
        else:
            self.text(
                f"  {one_line(subject, 40)}: {count(len(lines), 'line')}" if len(lines) > 1 else f"  {lines[0][:200]}",
                "dim",
            )

    def _render(self, renderable: RenderableType) -> str:
        page = io.StringIO()
        Console(file=page, force_terminal=True, color_system="standard", width=self._columns(), highlight=False).print(
            renderable
        )
        return page.getvalue()
