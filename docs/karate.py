"""Search over p, q and dimension to tell which club each karate student joined."""

import networkx as nx
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from skgraphembed import Node2Vec

graph = nx.karate_club_graph()
nodes, clubs = zip(*graph.nodes(data="club"), strict=True)
model = make_pipeline(Node2Vec(graph=graph), LogisticRegression())
grid = {
    "node2vec__p": [0.25, 1, 4],
    "node2vec__q": [0.25, 1, 4],
    "node2vec__n_components": [8, 32],
}
search = GridSearchCV(model, grid, n_jobs=-1).fit(nodes, clubs)
print(f"Best accuracy {search.best_score_:.2f} with {search.best_params_}")
