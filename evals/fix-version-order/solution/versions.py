def newest(versions):
    return max(versions, key=lambda text: [int(part) for part in text.lstrip("v").split(".")])
