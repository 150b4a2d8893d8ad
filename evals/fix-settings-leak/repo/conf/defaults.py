DEFAULTS = {"mail": {"host": "localhost", "retry": {"times": 3, "wait": 1}}, "tags": []}
