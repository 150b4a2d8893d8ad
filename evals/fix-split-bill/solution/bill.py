def split(cents, weights):
    parts = [divmod(cents * weight, sum(weights)) for weight in weights]
    spare = cents - sum(share for share, _ in parts)
    lucky = sorted(range(len(parts)), key=lambda index: -parts[index][1])[:spare]
    return [share + (index in lucky) for index, (share, _) in enumerate(parts)]
