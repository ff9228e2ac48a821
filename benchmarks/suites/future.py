"""LinkRecommender on dated graphs: the last tenth, a stream, and new customers."""

import pickle
import time
from itertools import islice

import numpy as np
import pandas as pd
from scipy import sparse

from skgraphembed import LinkRecommender

from ..recommenders import K, padded
from ..report import seconds
from .recommend import marks, recall, split

ARCS = ["collegemsg", "bitcoin_otc", "email_eu_temporal"]
TWO_SIDED = ["wikipedia_edits", "online_retail"]
NO_REPEATS = ["bitcoin_otc"]  # nobody rates a trader twice
MOST_SOURCES, HALF_LIVES = 1500, (0.003, 0.03, 0.3)
BATCH, FIRST_ROWS, SAMPLED_ROWS = 200, 5, 3000


def read_log(name, data):
    """Return the rows in order of time, with the nodes numbered from 0."""
    log = pd.read_csv(data / name / "links.csv.gz")
    if name == "online_retail":
        log = log[log["quantity"] > 0].dropna(subset="user")
    log = log.sort_values("time", kind="stable")
    sources, targets = log.iloc[:, 0], log.iloc[:, 1]
    if name in ARCS:
        ends = pd.factorize(np.append(sources, targets))[0].reshape(2, -1)
    else:
        ends = pd.factorize(sources)[0], pd.factorize(targets)[0] + sources.nunique()
    rows = pd.DataFrame({"source": ends[0], "target": ends[1], "time": log["time"]})
    if name in TWO_SIDED:
        rows.columns = "user", "item", "time"
    return rows[ends[0] != ends[1]].reset_index(drop=True)


def cut(log, share):
    """Return the rows before and after a time, so that no time is on both sides."""
    earlier = log["time"] < log["time"].iloc[int(share * len(log))]
    return log[earlier], log[~earlier]


def ends(rows):
    return rows.iloc[:, :2].to_numpy()


def last_tenth(log, repeats):
    """Return the earlier rows, the sources to ask, and the targets that they reach."""
    past, future = cut(log, 0.9)
    n_nodes = ends(log).max() + 1
    known, hidden = (marks(ends(rows), n_nodes, False) for rows in (past, future))
    hidden = hidden if repeats else (hidden > known).astype(float)
    sources = np.flatnonzero(known.sum(axis=1) * hidden.sum(axis=1))
    sources = np.random.default_rng(0).permutation(sources)[:MOST_SOURCES]
    return past, sources, hidden[sources]


def rules(past, sources, n_nodes, arcs):
    """Yield the name of each rule, and its score for these sources and all nodes."""
    u, v = ends(past).T
    ages = 1 - np.arange(len(past)) / len(past)
    rows_later = past.groupby(u).cumcount(ascending=False).to_numpy()

    def matrix(weights):
        return sparse.csr_array((weights, (u, v)), (n_nodes,) * 2, dtype=np.float32)

    def three_steps(start, graph):
        rows, columns = (np.maximum(graph.sum(axis=a), 1e-9) ** -0.5 for a in (1, 0))
        graph = (graph * rows[:, None] * columns).tocsr()
        return (graph.T @ (graph @ start[sources].T.toarray())).T

    plain, last_few = matrix(np.ones(len(u))).sign(), matrix(0.5 ** (rows_later / 2))
    yield "three steps", three_steps(plain, plain)
    yield "three steps from the last rows", three_steps(last_few, plain)
    following = past.groupby(u)[past.columns[1]].shift(-1).dropna()
    steps = np.column_stack([past.loc[following.index].iloc[:, 1], following])
    successors = sparse.csr_array(
        (np.ones(len(steps)), steps.T.astype(int)), plain.shape
    )
    yield "what followed the last rows", (last_few[sources] @ successors).toarray()
    for half_life in HALF_LIVES:
        faded = matrix(0.5 ** (ages / half_life))
        popular = faded.sum(axis=0)
        yield "fading popularity", np.tile(popular, (len(sources), 1))
        yield "fading three steps", three_steps(faded.sqrt(), faded.sqrt())
        yield "the pair's count", faded[sources].toarray() + 1e-9 * popular
        if arcs:
            both = (faded + faded.T).sqrt()
            yield "replies", faded.T.tocsr()[sources].toarray() + 1e-9 * popular
            yield "fading shared neighbours", (both[sources] @ both).toarray()
            yield "recent activity", np.tile(faded.sum(axis=1), (len(sources), 1))


def best_rule(past, sources, hidden, repeats, arcs):
    """Return the best recall of a rule, chosen in hindsight, and that rule."""
    known = marks(ends(past), hidden.shape[1], False)
    seen = known.sum(axis=0) + arcs * known.sum(axis=1) > 0
    barred = np.tile(~seen, (len(sources), 1))
    barred[np.arange(len(sources)), sources] = True
    if not repeats:
        barred[known[sources].nonzero()] = True
    results = []
    for name, scores in rules(past, sources, len(seen), arcs):
        lists = np.argpartition(np.where(barred, np.inf, -scores), K)[:, :K]
        results.append((recall(lists, hidden), name))
    return max(results)


def fitted(rows, arcs=False, **options):
    options = {"time": "time", "n_jobs": 2} | options
    rows = rows if options["time"] else rows.iloc[:, :2]
    return LinkRecommender(directed=arcs, **options).fit(rows)


def our_recall(model, sources, hidden):
    return recall(padded(model.top_k(sources, K)), hidden)


def next_tenth(name, data, repeats):
    past, sources, hidden = last_tenth(read_log(name, data), repeats)
    arcs, start = name in ARCS, time.perf_counter()
    ours = our_recall(fitted(past, arcs, repeats=repeats), sources, hidden)
    spent = time.perf_counter() - start
    undated = fitted(past, arcs, repeats=repeats, time=None)
    rule, rule_name = best_rule(past, sources, hidden, repeats, arcs)
    return {
        "Graph": name,
        "Links": "with repeats" if repeats else "new",
        "`LinkRecommender`": f"{ours:.3f}",
        "Without times": f"{our_recall(undated, sources, hidden):.3f}",
        "Best rule": f"{rule:.3f}",
        "That rule": rule_name,
        "Seconds": seconds(spent),
    }


def reciprocal_ranks(scores, columns):
    """Ties share the mean of their ranks."""
    own = scores[np.arange(len(scores)), columns][:, None]
    return 2 / ((scores > own).sum(axis=1) + (scores >= own).sum(axis=1) + 1)


def stream(log, model, batches):
    """Return our MRR and the rule's. Each batch is ranked after all rows before it."""
    pages, added = np.unique(log["item"]), len(cut(log, 0.85)[0])
    users, items, times = log.to_numpy().T
    users, items = users.astype(int), np.searchsorted(pages, items)
    last = np.full((users.max() + 1, len(pages)), -np.inf)
    np.maximum.at(last, (users[:added], items[:added]), times[:added])
    page_last, ranks = last.max(axis=0), []
    for start, stop in batches:
        model.extend(log[added:start])
        new, asked, added = slice(added, start), slice(start, stop), start
        np.maximum.at(last, (users[new], items[new]), times[new])
        np.maximum.at(page_last, items[new], times[new])
        rule = np.maximum(last[users[asked]] + times[-1] + 1, page_last)
        sources, places = np.unique(users[asked], return_inverse=True)
        table = model.top_k(sources, len(pages), as_frame=True)
        ours = np.full((len(sources), len(pages)), -np.inf)
        cells = (
            sources.searchsorted(table["source"]),
            pages.searchsorted(table["target"]),
        )
        ours[cells] = table["score"]
        ranks.append([reciprocal_ranks(s, items[asked]) for s in (ours[places], rule)])
    return np.hstack(ranks).mean(axis=1)


def streams(data):
    log = read_log("wikipedia_edits", data)
    past, times = cut(log, 0.85)[0], log["time"].to_numpy()
    rows = np.random.default_rng(0).choice(len(log) - len(past), SAMPLED_ROWS, False)
    stamps = np.unique(times[len(past) + rows])
    schedules = {
        f"every {BATCH} rows": [
            (start, start + BATCH) for start in range(len(past), len(log), BATCH)
        ],
        "every time stamp": zip(
            *(times.searchsorted(stamps, side) for side in ("left", "right")),
            strict=True,
        ),
    }
    stored = pickle.dumps(fitted(past, repeats=True, handle_unknown="popular"))
    for schedule, batches in schedules.items():
        ours, rule = stream(log, pickle.loads(stored), batches)
        yield {
            "Updated after": schedule,
            "`LinkRecommender`": f"{ours:.3f}",
            "The pair's last time, or the page's": f"{rule:.3f}",
        }


def newcomers(past, later, **options):
    """Return the recall of the rest of their rows, given each new user's first few."""
    later = later[~later["user"].isin(past["user"])].drop_duplicates(["user", "item"])
    early = later.groupby("user").cumcount() < FIRST_ROWS
    first, rest = later[early], later[~early]
    sources = rest["user"].unique()[:MOST_SOURCES]
    n_nodes = max(ends(past).max(), ends(later).max()) + 1
    hidden = marks(ends(rest), n_nodes, False)[sources]
    everything = pd.concat([past, first])
    extended = fitted(past, **options).extend(first)
    refitted = fitted(everything, **options)
    known = marks(ends(everything), n_nodes, False)
    unit = known * np.maximum(known.sum(axis=0), 1) ** -0.5
    scores = (unit[sources] @ unit.T @ unit - 1e9 * known[sources]).toarray()
    return {
        "After `extend`": f"{our_recall(extended, sources, hidden):.3f}",
        "After a refit": f"{our_recall(refitted, sources, hidden):.3f}",
        "Item-item cosine": f"{recall(np.argpartition(-scores, K)[:, :K], hidden):.3f}",
        "One customer, ms": f"{1000 * one_newcomer(extended, first, n_nodes):.1f}",
    }


def one_newcomer(model, rows, n_nodes):
    """Return the median seconds to add a customer and ask for its list."""
    spent = []
    for user, (_, own) in enumerate(islice(rows.groupby("user"), 100), n_nodes):
        own, start = own.assign(user=user), time.perf_counter()
        model.extend(own).top_k([user], K)
        spent.append(time.perf_counter() - start)
    return np.median(spent)


def gowalla_rows(data, share):
    """Return the shuffled rows of a share of the users, a twentieth of them apart."""
    known, _, n_users = split("gowalla", data)
    users, items = known[: int(share * n_users)].nonzero()
    rows = pd.DataFrame({"user": users, "item": items}).sample(frac=1, random_state=0)
    return rows[rows["user"] % 20 > 0], rows[rows["user"] % 20 == 0]


def run(data):
    yield (
        "future",
        [
            next_tenth(name, data, repeats)
            for repeats in (False, True)
            for name in ARCS + TWO_SIDED
            if not (repeats and name in NO_REPEATS)
        ],
    )
    yield "future-stream", list(streams(data))
    cases = {
        "online_retail": (cut(read_log("online_retail", data), 0.9), "time"),
        "a tenth of gowalla": (gowalla_rows(data, 0.1), None),
        "gowalla": (gowalla_rows(data, 1), None),
    }
    yield (
        "future-newcomers",
        [
            {"Graph": name} | newcomers(*rows, time=column)
            for name, (rows, column) in cases.items()
        ],
    )
