import io

from ratchet.core.events import Phase, Replied
from ratchet.core.messages import Usage
from ratchet.notebook.markdown import prose
from ratchet.ui import output


def test_the_cost_so_far_is_shown_only_when_it_has_changed():
    stream = io.StringIO()
    show = output.Plain(stream, verbose=False, quiet=False)
    total = Usage(cost=0.5)
    show(Replied(text="", model="fake", usage=total, total=total, seconds=1))
    show(Phase("gate"))
    show(Phase("check"))
    assert stream.getvalue() == f"Gate ({total.price} so far)\nCheck\n"


def test_a_pipe_gets_the_journal_without_escapes(capsys):
    title = r"[Fix] Match `a\.b` in <input>"
    output.show_journal(prose(title))
    assert capsys.readouterr().out == f"{title}\n"
