"""Send a graph to each Dask worker once, and only its name with each task.

joblib ships top-level arguments once, but a graph travels inside every estimator.
"""

import asyncio
import copy
import uuid
import weakref
from dataclasses import dataclass
from typing import Any

import joblib

from ...graph import Graph, as_graph
from .backend import dask_client, survive_lost_workers

#: On a worker: the graphs that it has been sent.
_received: dict[str, Graph] = {}
#: On the client: the graphs that its workers hold, for as long as they are in use.
_sent: weakref.WeakValueDictionary[tuple, "_SentGraph"] = weakref.WeakValueDictionary()


def sent_to_workers(value: Any) -> Any:
    """Return a stand-in that is cheap to put in a task, or without Dask, `value`."""
    client = dask_client()
    if client is None:
        return value
    survive_lost_workers(client)
    if isinstance(value, _SentGraph) and value.client is client:
        return value
    graph = as_graph(value)
    key = (client.id, graph.digest, joblib.hash((graph.nodes, graph.labels)))
    if (sent := _sent.get(key)) is None:
        sent = _sent[key] = _SentGraph(graph, client)
    return sent


class _SentGraph(Graph):
    """A graph that Dask pickles by name, and that anyone else pickles whole."""

    def __init__(self, graph: Graph, client: Any) -> None:
        from distributed import WorkerPlugin

        self.__setstate__(graph.__getstate__())
        self.client, self.name = client, f"skgraphembed-{uuid.uuid4().hex}"

        # Dask hands a plugin to every worker, also to one that replaces a lost one.
        class Delivery(WorkerPlugin):
            def __init__(self, name: str, graph: Graph) -> None:
                self.name, self.graph = name, graph

            def setup(self, worker: Any) -> None:
                _hold(self.name, self.graph)

            def teardown(self, worker: Any) -> None:
                _hold(self.name, None)

        client.register_plugin(Delivery(self.name, copy.copy(self)))
        weakref.finalize(self, _withdraw, client, self.name).atexit = False

    def __reduce__(self) -> tuple:
        try:  # joblib submits its tasks from the client's event loop
            for_a_task = asyncio.get_running_loop() is self.client.loop.asyncio_loop
        except RuntimeError:
            for_a_task = False
        if for_a_task:
            return _claim, (self.name,)
        # What users store must not depend on this module.
        return object.__new__, (Graph,), self.__getstate__()


@dataclass
class _Ticket:
    """Stands for a graph on the scheduler, which only passes it on."""

    name: str

    def __reduce__(self) -> tuple:
        return _claim, (self.name,)


def _claim(name: str) -> Graph | _Ticket:
    return _received.get(name, _Ticket(name))


def _hold(name: str, graph: Graph | None) -> None:
    if graph is None:
        _received.pop(name, None)
    else:
        _received[name] = graph


def _withdraw(client: Any, name: str) -> None:
    if client.status == "running":
        # From the event loop, as the collector may call this on any thread.
        client.loop.add_callback(client.unregister_worker_plugin, name)
