def needs(targets, name):
    return list(targets[name])
