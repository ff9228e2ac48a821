"""Train PyKEEN's ComplEx for some seconds, and print its filtered reciprocal rank.

python pykeen_complex.py FOLDER SECONDS
"""

import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import torch
from pykeen.evaluation import RankBasedEvaluator
from pykeen.models import ComplEx
from pykeen.training import LCWATrainingLoop, TrainingCallback
from pykeen.triples import TriplesFactory

# Scoring all entities at once, by cross-entropy, is the published recipe.
RANK, BATCH, RATE = 64, 512, 0.02
#: Ranking all test triples would take longer than the training.
N_TESTED = 2000


class OutOfTime(Exception):
    pass


class Deadline(TrainingCallback):
    def __init__(self, limit):
        super().__init__()
        self.end = time.perf_counter() + limit

    def post_batch(self, *_, **__):
        if time.perf_counter() > self.end:
            raise OutOfTime


def main(folder, limit):
    torch.set_num_threads(2)
    train, valid, test = (
        pd.read_csv(folder / f"{part}.txt.gz", sep="\t", header=None).to_numpy(str)
        for part in ("train", "valid", "test")
    )
    known = TriplesFactory.from_labeled_triples(train, create_inverse_triples=True)
    valid, test = known.map_triples(valid), known.map_triples(test)
    small = {"std": 0.1}
    model = ComplEx(
        triples_factory=known,
        embedding_dim=RANK,
        loss="crossentropy",
        entity_initializer=lambda x: torch.nn.init.normal_(x, **small),
        relation_initializer=lambda x: torch.nn.init.normal_(x, **small),
        regularizer=None,
        random_seed=0,
    )
    optimizer = torch.optim.Adam(model.parameters(), RATE)
    loop = LCWATrainingLoop(
        model=model,
        triples_factory=known,
        optimizer=optimizer,
        automatic_memory_optimization=False,
    )
    with suppress(OutOfTime):
        options = {"batch_size": BATCH, "callbacks": Deadline(limit), "use_tqdm": False}
        loop.train(known, num_epochs=10**6, **options)
    sample = test[torch.randperm(len(test))[:N_TESTED]]
    true = [known.mapped_triples, valid, test]
    results = RankBasedEvaluator().evaluate(
        model, sample, batch_size=64, additional_filter_triples=true, use_tqdm=False
    )
    print(results.get_metric("both.realistic.inverse_harmonic_mean_rank"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
