rm "notes/old/copy of a.txt" notes/old/deep/b.txt
