"""A stored model holds plain arrays, so it opens under other versions of anything."""

import io
import pickle

import pytest

import skgraphembed as sk
from tests.estimators.cases import LOCAL_ESTIMATORS, case, event_log, same

PLAIN = ("builtins", "numpy", "scipy.sparse")


def foreign_classes(stored):
    """Return all that a pickle imports but for arrays and our public names."""
    found = set()

    class Inspector(pickle.Unpickler):
        def find_class(self, module, name):
            if not module.startswith(PLAIN) and name != "new_instance":
                found.add(f"{module}.{name}")
            return super().find_class(module, name)

    Inspector(io.BytesIO(stored)).load()
    return found


@pytest.mark.parametrize("estimator", LOCAL_ESTIMATORS)
def test_a_pickle_holds_no_object_of_another_library(estimator):
    model, data, ask, later = case(estimator)
    model.fit(*data)
    for extend in (False, True)[: 1 + (later is not None)]:
        if extend:
            model.extend(later)
        answers = ask(model)  # which may fill caches
        stored = pickle.dumps(model)
        assert foreign_classes(stored) == set()
        assert same(ask(pickle.loads(stored)), answers)


def test_a_model_of_times_in_a_zone_holds_no_such_object_either():
    model = sk.LinkRecommender(sk.ProNE(n_components=8), time="date").fit(event_log())
    assert foreign_classes(pickle.dumps(model)) == set()


def test_the_inspection_sees_a_frame():
    assert foreign_classes(pickle.dumps(sk.ProNE(graph=event_log())))
