def spell(seconds: int) -> str:
    if seconds < 0:
        raise ValueError(seconds)
    if seconds >= 60:
        return f"{seconds // 60}m"
    return f"{seconds}s"
