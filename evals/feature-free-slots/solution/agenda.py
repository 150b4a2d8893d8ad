def free(busy, start, end, length):
    gaps = []
    for begins, ends in sorted([*busy, (end, end)]):
        if min(begins, end) - start >= length:
            gaps.append((start, min(begins, end)))
        start = max(start, ends)
    return gaps


def overlaps(a, b):
    return a[0] < b[1] and b[0] < a[1]
