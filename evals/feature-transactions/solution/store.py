class Store:
    def __init__(self):
        self._data, self._saved = {}, []

    def begin(self):
        self._saved.append(dict(self._data))

    def commit(self):
        self._leave()

    def rollback(self):
        self._data = self._leave()

    def _leave(self):
        if not self._saved:
            raise RuntimeError("no transaction is open")
        return self._saved.pop()

    def get(self, key):
        return self._data.get(key)

    def set(self, key, value):
        self._data[key] = value

    def delete(self, key):
        self._data.pop(key, None)
