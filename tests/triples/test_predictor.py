import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score

from skgraphembed import Graph, TriplePredictor

COLUMNS = ["head", "relation", "tail"]
RULE = "born_in(X, A), located_in(A, Y) → citizen_of(X, Y)"


def world(prefix="", n_people=300, seed=0):
    """Return facts, and the citizenships that are left out of them.

    The people of a town are few, so its country says more than they do.
    """
    rng = np.random.default_rng(seed)
    people = np.array([f"{prefix}person{i}" for i in range(n_people)])
    towns = np.array([f"{prefix}town{i}" for i in range(n_people)])
    countries = rng.choice([f"{prefix}country{i}" for i in range(20)], len(towns))
    born = rng.integers(len(towns), size=n_people)

    def rows(heads, relation, tails):
        return pd.DataFrame({"head": heads, "relation": relation, "tail": tails})

    citizens = rows(people, "citizen_of", countries[born])
    facts = [
        rows(people, "born_in", towns[born]),
        rows(towns, "located_in", countries),
        rows(people, "knows", np.roll(people, 7)),
        citizens[50:],
    ]
    return pd.concat(facts, ignore_index=True), citizens[:50]


def random_triples(n_triples, n_entities, n_relations, seed=0):
    rng = np.random.default_rng(seed)
    rows = rng.integers([n_entities, n_relations, n_entities], size=(n_triples, 3))
    return rng.permutation(np.unique(rows, axis=0))


FACTS, MISSING = world()


@pytest.fixture(scope="module")
def model():
    return TriplePredictor().fit(FACTS)


def copy_of(model):
    return pickle.loads(pickle.dumps(model))


def test_a_planted_rule_is_found_both_ways(model):
    tails = np.ravel(model.top_k(MISSING["head"], relation="citizen_of", k=1))
    assert np.mean(tails == MISSING["tail"]) > 0.95  # chance: 0.05
    country, expected = next(iter(MISSING.groupby("tail")["head"]))
    [heads] = model.top_k([country], "citizen_of", len(expected), reverse=True)
    assert set(heads) == set(expected)
    assert model.score(MISSING) > 0.95


def test_explain_states_the_rule_and_its_path(model):
    person, _, country = MISSING.iloc[0]
    [town] = FACTS.query("head == @person and relation == 'born_in'")["tail"]
    [[best, *_]] = model.explain(MISSING[:1])
    assert best.rule == RULE
    assert best.path == [person, town, country]
    assert best.confidence == pytest.approx(250 / (250 + 5))
    table = model.explain(MISSING, k=1, as_frame=True)
    assert table["source"].tolist() == MISSING["head"].tolist()
    assert set(table["rule"]) == {RULE}


def test_a_rule_with_constants_is_found_and_explained():
    rows = [(f"p{i}", "lives_in", f"town{i % 5}") for i in range(100)]
    rows += [(f"p{i}", "speaks", f"tongue{i % 5}") for i in range(5, 100)]
    model = TriplePredictor().fit(rows)
    assert model.top_k(["p0", "p3"], "speaks", k=1) == [["tongue0"], ["tongue3"]]
    [reasons] = model.explain([("p0", "speaks", "tongue0")], k=9)
    assert "lives_in(X, 'town0') → speaks(X, 'tongue0')" in [r.rule for r in reasons]


def test_a_whole_new_graph_needs_no_refit(model):
    facts, missing = world("new ", seed=1)
    assert copy_of(model).extend(facts).score(missing) > 0.95


def test_extending_in_pieces_is_extending_at_once(model):
    facts, missing = world("new ", n_people=60, seed=1)
    at_once = copy_of(model).extend(facts)
    in_pieces = copy_of(model).extend(facts[:100]).extend(facts[80:])
    assert np.allclose(
        in_pieces.decision_function(missing), at_once.decision_function(missing)
    )


@pytest.mark.parametrize("reverse", [False, True])
def test_the_table_of_top_k_holds_new_triples_and_their_scores(model, reverse):
    ids = ["country1", "town3"] if reverse else ["person60", "town3"]
    relations = ["citizen_of", "born_in" if reverse else "located_in"]
    table = model.top_k(ids, relations, k=4, reverse=reverse, as_frame=True)
    assert (
        table["target" if reverse else "source"].tolist() == np.repeat(ids, 4).tolist()
    )
    assert table.set_axis([*COLUMNS, "rank", "score"], axis=1).merge(FACTS).empty
    scores = model.decision_function(table, reverse=reverse)
    assert np.allclose(scores, table["score"], atol=1e-4)
    assert np.allclose(
        model.decision_function(table[:1], reverse=reverse), scores[0], atol=1e-4
    )


def test_all_candidates_are_ranked_and_no_others(model):
    person, _, country = MISSING.iloc[0]
    others = ["person200", "town5", country]
    [ranked] = model.top_k([person], "citizen_of", k=9, candidates=others)
    assert ranked[0] == country
    assert set(ranked) == set(others)


def test_score_is_the_filtered_reciprocal_rank_among_all_entities():
    triples = random_triples(400, 25, 2)
    train, test = triples[30:], triples[:30]
    model, true, ranks = TriplePredictor().fit(train), set(map(tuple, triples)), []
    for triple in test:
        for end in (0, 2):
            rivals = np.tile(triple, (25, 1))
            rivals[:, end] = range(25)
            rivals = [row for row in rivals if tuple(row) not in true]
            own, *others = model.decision_function([triple, *rivals], reverse=end == 0)
            ranks.append(1 + np.sum((1 + np.sign(np.subtract(others, own))) / 2))
    assert model.score(test[:9], also_true=test[9:]) == pytest.approx(
        np.mean(1 / np.array(ranks[:18])), abs=2e-3
    )
    assert model.score(test) == pytest.approx(np.mean(1 / np.array(ranks)), abs=2e-3)


@pytest.fixture(scope="module")
def noise():
    triples = random_triples(3500, 400, 4)
    return TriplePredictor().fit(triples[500:]), triples[500:], triples[:500]


def test_random_triples_score_as_chance(noise):
    model, _, test = noise
    assert model.score(test) < 0.035  # chance: 0.016


def test_a_known_fact_does_not_support_itself(noise):
    model, train, test = noise
    scores = model.decision_function(np.vstack([train[:500], test]))
    assert roc_auc_score(np.arange(1000) < 500, scores) == pytest.approx(0.5, abs=0.08)


def test_a_wrong_fact_scores_below_the_right_ones(model):
    wrong = MISSING[:10].assign(tail=np.roll(MISSING["tail"][:10], 1))
    wrong = wrong[wrong["tail"] != MISSING["tail"][:10]]
    model, right = copy_of(model).extend(wrong), FACTS[-20:]
    assert model.decision_function(wrong).max() < model.decision_function(right).min()
    assert RULE not in set(model.explain(wrong, as_frame=True)["rule"])


def test_examples_teach_the_ranker_which_facts_to_find():
    """Known gifts go to friends. Those to find go to the friends' friends."""
    people = np.arange(1500)
    friend = np.random.default_rng(0).permutation(people)
    known = [(u, "friend", friend[u]) for u in people]
    known += [(u, "gives", friend[u]) for u in people[:700]]
    known += [(u, "gives", friend[friend[u]]) for u in people[:200]]
    wanted = [(u, "gives", friend[friend[u]]) for u in people[200:]]
    wanted = [row for row in wanted if row[0] not in (row[2], friend[row[2]])]
    examples, test = wanted[:-200], wanted[-200:]
    assert TriplePredictor().fit(known).score(test) < 0.75
    assert TriplePredictor().fit(known, X_val=examples).score(test) > 0.9


def test_every_form_of_triples_gives_the_same_model(model, tmp_path):
    expected = model.decision_function(MISSING)
    FACTS.to_csv(tmp_path / "facts.csv", index=False)
    renamed = FACTS.set_axis(["s", "p", "o"], axis=1)[["p", "o", "s"]]
    backwards = FACTS.rename(columns={"relation": "p"}).iloc[:, ::-1]
    for fitted in [
        TriplePredictor(n_jobs=2).fit(FACTS.to_numpy().tolist()),
        TriplePredictor().fit(Graph.from_dataframe(FACTS)),  # an undirected one
        TriplePredictor().fit(tmp_path / "facts.csv"),
        TriplePredictor(relation="p").fit(backwards),
        TriplePredictor(source="s", relation="p", target="o").fit(renamed),
    ]:
        for later in (MISSING, Graph.from_dataframe(MISSING)):
            assert np.allclose(fitted.decision_function(later), expected, atol=1e-4)


def test_users_and_items_with_the_same_numbers_stay_apart():
    rng = np.random.default_rng(0)
    views = pd.DataFrame({"user": np.arange(200), "item": rng.integers(100, size=200)})
    log = pd.concat([views.assign(did="view"), views[10:].assign(did="buy")])
    model = TriplePredictor(relation="did", types=("user", "item")).fit(log)
    table = model.top_k(views["user"][:10], "buy", k=1, as_frame=True)
    assert table["target"].tolist() == views["item"][:10].tolist()
    assert np.allclose(model.decision_function(table), table["score"], atol=1e-4)
    [items] = model.top_k([("user", 0)], "buy", k=200)
    assert {kind for kind, _ in items} == {"item"}
    buyers = model.top_k(views["item"][:1], "buy", k=1, reverse=True, as_frame=True)
    assert np.allclose(model.decision_function(buyers, reverse=True), buyers["score"])
    assert model.top_k([0], "buy", candidates=[5]) == [[("item", 5)]]
    newcomer = pd.DataFrame({"item": [5], "user": 900, "did": "view"})
    assert model.extend(newcomer).top_k([900], "buy", 1) == [[("item", 5)]]


def test_a_known_number_as_text_is_refused_and_nothing_is_added():
    model = TriplePredictor().fit([(1, "likes", 2), (2, "likes", 3)])
    with pytest.raises(ValueError, match="one is text"):
        model.extend([("1", "likes", "new")])
    assert model.graph_.nodes.tolist() == [1, 2, 3]


def test_an_undirected_graph_of_networkx_is_refused():
    edges = [("a", "b", {"kind": "likes"})]
    model = TriplePredictor(relation="kind")
    assert model.fit(nx.DiGraph(edges)).relations_ == ("likes",)
    with pytest.raises(ValueError, match="undirected"):
        model.fit(nx.Graph(edges))


def test_it_works_in_a_search_though_folds_have_unknown_entities():
    folds = KFold(2, shuffle=True, random_state=0)
    facts = world(n_people=80)[0]
    search = GridSearchCV(TriplePredictor(), {"random_state": [0, 1]}, cv=folds)
    scores = cross_val_score(TriplePredictor(), facts.to_numpy(), cv=folds)
    assert 0.02 < scores.mean() < 1
    assert search.fit(facts).cv_results_["mean_test_score"][0] == scores.mean()


def test_a_hub_of_many_relations_at_large_row_numbers_hides_no_rule(model):
    spokes = np.char.add("spoke", np.arange(72_000).astype(str))
    hub = pd.DataFrame({"head": "person0", "relation": "knows", "tail": spokes})
    facts, missing = world("late ", seed=1)
    model = copy_of(model).extend(pd.concat([hub, facts]))
    assert model.score(missing) > 0.95
    assert model.top_k(["person0"], "citizen_of", k=1) == [[MISSING["tail"][0]]]


@pytest.mark.parametrize(
    "call, named",
    [
        (lambda m: m.top_k(["person0"], "loves"), "loves"),
        (lambda m: m.top_k(["nobody"], "knows"), "nobody"),
        (lambda m: m.top_k(["person0"], ["knows", "knows"]), "2 relations"),
        (lambda m: m.decision_function([("person0", "knows", "nobody")]), "nobody"),
        (lambda m: m.extend([("person0", "loves", "person1")]), "loves"),
        (lambda m: m.score([("nobody", "knows", "person0")]), "nobody"),
        (lambda m: m.score(pd.concat([MISSING, FACTS[:1]])), "born_in"),
        (lambda m: m.score(MISSING[["head", "tail"]]), "relation="),
        (lambda m: m.fit([("a", "b"), ("b", "c")]), "relation="),
        (lambda m: m.fit(Graph.from_edges([("a", "b")])), "relation="),
        (lambda m: m.score(MISSING[:2], [1, 0]), "y > 0"),
        (lambda m: m.fit([(4, 0, 1)]).extend([("4", 0, "1")]), "'4'"),
        (lambda m: m.fit(FACTS, X_val=FACTS[:1]), "born_in"),
    ],
)
def test_bad_input_is_named(model, call, named):
    with pytest.raises(ValueError, match=named):
        call(copy_of(model))


@pytest.mark.parametrize(
    "rows", [[("a", "r", "b")], [("a", "r", "a")], [(1, 2, 3), (3, 2, 1), (1, 1, 1)]]
)
def test_the_smallest_graphs_are_answered(rows):
    model = TriplePredictor().fit(rows)
    assert np.isfinite(model.decision_function(rows)).all()
    assert rows[0][2] not in model.top_k([rows[0][0]], rows[0][1])[0]
    assert model.top_k([], rows[0][1]) == []
