"""RecBole's KGCN with its default settings. Arguments: the tables' folder, a folder to work in, and the epochs.

Writes the lists of several checkpoints there, and prints the CPU seconds that training took to reach each.
"""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from recbole.config import Config
from recbole.data import create_dataset, data_preparation
from recbole.data.interaction import Interaction
from recbole.utils import get_model, get_trainer, init_seed

from benchmarks.timing import K

_NAME, _CHECKPOINTS = "benchmark", 5
_LEARNERS_PER_BATCH = 8
"""It expands every pair of learner and resource, and is fastest while they fit in the processor's cache."""


def write_atomic_files(tables: Path, folder: Path) -> None:
    events = pd.read_csv(tables / "events.csv.gz", usecols=["learner", "resource"], dtype=str).drop_duplicates()
    links = pd.read_csv(tables / "links.csv.gz", dtype=str)[["source", "relation", "target"]].to_numpy()
    used = events["resource"].unique()
    # It drops the events of a resource that is in no triple.
    loops = [(resource, "itself", resource) for resource in np.setdiff1d(used, links[:, ::2])]
    files = {
        "inter": (events[["learner", "resource"]].to_numpy(), ("user_id", "item_id")),
        "kg": ([*links, *loops], ("head_id", "relation_id", "tail_id")),
        "link": (np.stack([used, used], 1), ("item_id", "entity_id")),
    }
    folder.mkdir()
    for suffix, (rows, fields) in files.items():
        table = pd.DataFrame(rows, columns=[f"{field}:token" for field in fields])
        table.to_csv(folder / f"{_NAME}.{suffix}", sep="\t", index=False)


@torch.no_grad()
def write_lists(model: Any, dataset: Any, path: Path) -> None:
    users = torch.arange(1, dataset.user_num)
    parts = (model.full_sort_predict(Interaction({"user_id": part})) for part in users.split(_LEARNERS_PER_BATCH))
    scores = torch.cat(list(parts)).view(len(users), -1)
    scores[:, 0] = scores[dataset.inter_feat["user_id"] - 1, dataset.inter_feat["item_id"]] = -np.inf
    columns = {
        "learner": dataset.id2token("user_id", users.numpy().repeat(K)),
        "rank": np.tile(np.arange(1, K + 1), len(users)),
        "resource": dataset.id2token("item_id", scores.topk(K).indices.flatten().numpy()),
    }
    pd.DataFrame(columns).to_csv(path, index=False)


def main() -> None:
    tables, folder, epochs = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
    # It reads settings from the command line, and logs into the working folder.
    del sys.argv[1:]
    os.chdir(folder)
    torch.set_num_threads(1)
    write_atomic_files(tables, folder / _NAME)
    settings = {"data_path": str(folder), "use_gpu": False, "eval_args": {"split": {"RS": [1, 0, 0]}}}
    config = Config("KGCN", _NAME, config_dict=settings)
    init_seed(config["seed"], config["reproducibility"])
    training = data_preparation(config, create_dataset(config))[0]
    model = get_model("KGCN")(config, training._dataset)
    trainer = get_trainer(config["MODEL_TYPE"], "KGCN")(config, model)

    seconds, checkpoints = 0.0, []
    for epoch in range(1, epochs + 1):
        started = time.process_time()
        trainer._train_epoch(training, epoch)
        seconds += time.process_time() - started
        if epoch * _CHECKPOINTS % epochs < _CHECKPOINTS:
            write_lists(model.eval(), training._dataset, lists := folder / f"{epoch}.csv")
            checkpoints.append((epoch, seconds, str(lists)))
    print(json.dumps(checkpoints))


if __name__ == "__main__":
    main()
