from pathlib import Path

import pytest
from invite import invite
from signup import signup


def test_same_behaviour():
    assert signup(" A@b ") == {"user": "a@b"} and invite(["x", "B@c"]) == ["b@c"]
    with pytest.raises(ValueError, match="bad address"):
        signup("x")


def test_written_once():
    assert "def clean_email" in Path("emails.py").read_text()
    for text in (Path(name).read_text() for name in ("signup.py", "invite.py")):
        assert "clean_email" in text and ".lower()" not in text and '"@"' not in text
