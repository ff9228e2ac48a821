from skgraphembed.inputs import EdgeSchema


def later_edges(rows, fitted):
    return EdgeSchema.of(fitted).edges(rows, fitted).graph
