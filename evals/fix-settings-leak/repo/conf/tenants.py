from conf.defaults import DEFAULTS
from conf.merge import merge


def settings_for(tenant, override):
    settings = merge(DEFAULTS, override)
    settings["tags"].append(tenant)
    return settings
