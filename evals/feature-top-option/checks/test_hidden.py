import subprocess
import sys


def run(*flags):
    return subprocess.check_output([sys.executable, "count.py", *flags], input="c b a C b", text=True)


def test_top():
    assert (run(), run("--top", "2"), run("--top", "0")) == ("a 1\nb 2\nc 2\n", "b 2\nc 2\n", "")
