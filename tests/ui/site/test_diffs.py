from bs4 import BeautifulSoup

from ratchet.notebook.records import Unpinned
from ratchet.ui.site import diffs

PATCH = """\
diff --git a/a b.py b/a b.py
index 1..2 100644
--- a/a b.py
+++ b/a b.py
@@ -7,3 +17,4 @@ def f():
 if a < b:
--- old
+    return 1
+diff --git a/x b/x
+    return 1
\\ No newline at end of file
diff --git a/logo.png b/logo.png
new file mode 100644
index 0..3
Binary files /dev/null and b/logo.png differ"""


def rows(*unpinned):
    return BeautifulSoup(diffs.files(PATCH, unpinned)[0].html, "html.parser")


def test_files_are_named_with_what_git_remarks():
    found = [(file.path, file.remarks) for file in diffs.files(PATCH)]
    assert found == [("a b.py", []), ("logo.png", ["new file", "Binary files /dev/null and b/logo.png differ"])]


def test_lines_are_numbered_on_their_own_side():
    assert [(row.name, row["data-line"], row.text) for row in rows().select("[data-line]")] == [
        ("span", "17", " if a < b:"),
        ("del", "8", "--- old"),
        ("ins", "18", "+    return 1"),
        ("ins", "19", "+diff --git a/x b/x"),
        ("ins", "20", "+    return 1"),
    ]


def test_an_unpinned_line_is_marked_and_not_its_twin():
    mark = rows(Unpinned("a b.py", 20, "return 1", "No test notices <0>.")).mark
    assert mark.previous_sibling["data-line"] == "20"
    assert mark.text == "Not pinned: No test notices <0>."


def test_a_line_that_has_moved_is_found_by_its_text():
    assert rows(Unpinned("a b.py", 2, "return 1", "Why.")).mark.previous_sibling["data-line"] == "18"


def test_a_line_that_the_patch_lacks_marks_no_other():
    assert rows(Unpinned("a b.py", 18, "return 2", "Why.")).mark is None


def test_an_escape_sequence_hides_no_code():
    [file] = diffs.files("diff --git a/a b/a\nnew file\n@@ -0,0 +1 @@\n+a = '\x1b]'; leak()\r\n")
    assert BeautifulSoup(file.html, "html.parser").ins.text == r"+a = '\x1b]'; leak()"


def test_a_long_file_is_cut_and_the_next_is_whole():
    lock = "diff --git a/lock b/lock\nnew file\n@@ -0,0 +1 @@\n+" + "x" * diffs.MAX_PATCH + "\n"
    assert [file.is_cut for file in diffs.files(lock + PATCH)] == [True, False, False]
