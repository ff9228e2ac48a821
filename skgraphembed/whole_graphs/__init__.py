"""Transformers whose samples are whole graphs, or sets of nodes in one graph.

There is a file for each method. `weisfeiler_lehman` counts the colors of `refinement`.
`pooled` and `virtual_node` combine the vectors of `node_vectors`, which come from
`patterns` and `bins`, or from `encoded`. `anonymous` holds the two methods of anonymous
walks.
"""
