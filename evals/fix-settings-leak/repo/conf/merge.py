def merge(base, override):
    result = dict(base)
    for key, value in override.items():
        if isinstance(value, dict) and key in result:
            result[key].update(value)
        else:
            result[key] = value
    return result
