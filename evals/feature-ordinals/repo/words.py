def plural(n, noun):
    return f"{n} {noun}" + ("" if n == 1 else "s")
