DEFAULT_ITEMS = []


class Basket:
    def __init__(self, items=None):
        self.items = DEFAULT_ITEMS if items is None else items

    def add(self, item):
        self.items.append(item)

    def copy(self):
        return Basket(self.items)
