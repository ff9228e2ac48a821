import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from skgraphembed._utils.plain_models import Forest


def test_a_forest_predicts_the_mean_of_scikit_learns():
    rng = np.random.default_rng(0)
    X, Y, new = rng.normal(size=(3, 200, 3))
    forests = [
        ExtraTreesRegressor(5, random_state=0).fit(X, Y),
        ExtraTreesRegressor(2, random_state=0).fit(X, np.ones_like(Y)),  # lone leaves
    ]
    expected = np.mean([forest.predict(new) for forest in forests], axis=0)
    np.testing.assert_allclose(
        Forest.mean_of(forests).predict(new), expected, atol=1e-6
    )
