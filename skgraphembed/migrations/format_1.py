"""Open pickles of format 1. This is the only module that knows its paths.

pickle imports a class by its path before any of our code sees its state, so the old
paths must be importable. They lead to today's public names, or to plain records.
"""

import sys
from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np

from .._utils.storage import KIND

_PUBLIC = {
    "datasets.loaders": "fetch_astroph fetch_blogcatalog fetch_cora fetch_dblp "
    "fetch_ego_facebook fetch_email_eu fetch_facebook_pages fetch_mutag fetch_ppi "
    "fetch_wiki_vote fetch_wikipedia",
    "graph.graph": "Graph",
    "io.adjlist": "read_adjlist",
    "io.edgelist": "read_edgelist",
    "io.export": "to_dataframe to_keyed_vectors",
    "io.mat": "read_mat",
    "io.precomputed": "PrecomputedEmbedding",
    "io.tu": "read_tu",
    "io.vectors": "read_vectors write_vectors",
    "methods.factorization.eigenmaps": "LaplacianEigenmaps",
    "methods.factorization.graph_factorization": "GraphFactorization",
    "methods.factorization.grarep": "GraRep",
    "methods.factorization.hope": "HOPE",
    "methods.factorization.netmf": "NetMF",
    "methods.factorization.prone": "ProNE",
    "methods.graphs.pooled": "PooledEmbedding",
    "methods.graphs.virtual_node": "VirtualNodeEmbedding",
    "methods.graphs.walk_distribution": "AnonymousWalkDistribution",
    "methods.graphs.walk_embedding": "AnonymousWalkEmbedding",
    "methods.links.dataset": "make_link_dataset",
    "methods.links.edge_features": "EdgeFeatures",
    "methods.links.link_features": "LinkFeatures",
    "methods.walks.deepwalk": "DeepWalk",
    "methods.walks.line": "LINE",
    "methods.walks.node2vec": "Node2Vec",
    "methods.walks.random_walks": "random_walks",
    "metrics": "TopKF1Scorer reconstruction_loss top_k_f1_score",
    "plot.embedding": "plot_embedding",
    "plot.search": "plot_search",
}
#: Each private class, and its kind in format 2.
_PRIVATE = {
    "engines.collections.roles.Vocabulary": "vocabulary",
    "engines.collections.virtual.VirtualNodes": "virtual_nodes",
    "engines.collections.walk_model.WalkModel": "walk_model",
    "engines.components.DistanceInComponents": "distance_in_components",
    "engines.decoders.InnerProduct": "inner_product",
    "engines.decoders.Sigmoid": "sigmoid",
    "engines.decoders.TreeSoftmax": "tree_softmax",
    "graph.ids.NodeIndex": "",
}


class _Record:
    """Receives the attributes of a private class."""

    kind: str

    def __init__(self, *_: Any) -> None:
        pass


def restore_old_paths(public: Mapping[str, Any]) -> None:
    """Make every name of format 1 importable, unless it still is."""
    for path, names in _PUBLIC.items():
        for name in names.split():
            vars(_module(f"skgraphembed.{path}")).setdefault(name, public[name])
    for place, kind in _PRIVATE.items():
        path, _, name = place.rpartition(".")
        record = type(name, (_Record,), {"kind": kind})
        vars(_module(f"skgraphembed.{path}")).setdefault(name, record)


def _module(path: str) -> ModuleType:
    if path not in sys.modules:
        _module(path.rpartition(".")[0])
        sys.modules[path] = ModuleType(path)
    return sys.modules[path]


def to_format_2(state: dict[str, Any]) -> dict[str, Any]:
    """Return an estimator's state of format 1 in format 2."""
    state.pop("_index", None)
    for name, value in state.items():
        if isinstance(value, _Record):
            state[name] = {KIND: value.kind, **vars(value)}
    if vocabulary := state.get("_vocabulary"):
        vocabulary["patterns"] = vocabulary.pop("roles")
        labels = {"choice": state["node_label"], "known": vocabulary["labels"]}
        vocabulary["labels"] = {KIND: "labels", "of": "node", **labels}
    if virtual := state.get("_virtual"):
        virtual["noise"] = state["embedder_"].embedding_[virtual["noise"]]
    if "_decoder" in state:  # a fitted node embedder
        del state["nodes_"]
        placed = state.pop("_placed")
        state["_fit"] = {
            "graph": state.pop("graph_"),
            "features": state.pop("embedding_"),
            "decoder": state.pop("_decoder"),
            "learned": placed & (np.arange(len(placed)) < state.pop("_n_fitted")),
            "placed": placed,
        }
    return state
