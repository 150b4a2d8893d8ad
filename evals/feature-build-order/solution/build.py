import heapq
from graphlib import TopologicalSorter


def order(targets, wanted):
    graph, waiting = {}, [wanted]
    while waiting:
        if (name := waiting.pop()) not in targets:
            raise ValueError(f"unknown target {name}")
        if name not in graph:
            graph[name] = needs(targets, name)
            waiting += graph[name]
    sorter, ready, result = TopologicalSorter(graph), [], []
    sorter.prepare()
    while sorter.is_active():
        for name in sorter.get_ready():
            heapq.heappush(ready, name)
        result.append(heapq.heappop(ready))
        sorter.done(result[-1])
    return result


def needs(targets, name):
    return list(targets[name])
