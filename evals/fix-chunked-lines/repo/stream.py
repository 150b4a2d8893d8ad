def lines(chunks):
    for chunk in chunks:
        yield from chunk.decode(errors="ignore").splitlines()
