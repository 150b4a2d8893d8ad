from conf.tenants import settings_for

__all__ = ["settings_for"]
