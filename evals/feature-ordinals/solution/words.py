def ordinal(n):
    return str(n) + ("th" if 11 <= n % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(n % 10, "th"))


def plural(n, noun):
    return f"{n} {noun}" + ("" if n == 1 else "s")
