"""The stages of `AttributeEmbedding`.

`features` turns attributes into numbers, with `schema` and `scaling`. `propagation`
spreads them along the edges, weighted by `relations`. `combination` joins a node's own
features and its neighbourhood's into one vector.
"""
