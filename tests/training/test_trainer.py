import numpy as np
import pytest
import torch
from torch import nn

from studypath.errors import StudypathError
from studypath.training.batches import by_length, shuffled
from studypath.training.checkpoints import about, resumable
from studypath.training.trainer import Schedule, device_of, seeded, train

INPUTS = torch.linspace(-1, 1, 64)[:, None]


def fitted(schedule, model=None, validate=None, **options):
    """A model of y = 3x + 1, and its scores."""
    with seeded(0):
        model = model or nn.Sequential(nn.Linear(1, 16), nn.Dropout(0.1), nn.Linear(16, 1))

    def loss(batch):
        inputs = INPUTS[batch].to(device_of(model))
        return ((model(inputs) - 3 * inputs - 1) ** 2).mean()

    validate = validate or (lambda: -loss(slice(None)))
    return model, train(model, lambda random: shuffled(64, 16, random), loss, validate, schedule, **options)


def test_it_learns_and_reports_progress():
    done = []
    model, scores = fitted(Schedule(30, rate=0.03), progress=lambda stage, share: done.append(share))
    assert max(scores) > -0.01
    assert not model.training
    assert done == sorted(done) and done[0] > 0 and done[-1] == 1


def test_it_stops_early_and_restores_the_best_epoch():
    model, scores, seen = nn.Linear(1, 1), iter([1, 3, 2, 3, 9]), []

    def validate():
        seen.append(model.weight.item())
        return next(scores)

    assert fitted(Schedule(50, patience=2), model, validate)[1] == [1, 3, 2, 3]
    assert model.weight.item() == seen[1] != seen[-1]


def test_the_seed_decides_the_result_and_spares_the_callers_random_state():
    state = torch.get_rng_state()
    first, again, other = (fitted(Schedule(3, seed=seed))[1] for seed in (1, 1, 2))
    assert first == again != other
    assert torch.equal(state, torch.get_rng_state())


def test_a_part_can_be_frozen_or_have_its_own_rate():
    model = nn.Sequential(nn.Linear(1, 4).requires_grad_(False), nn.Linear(4, 4), nn.Linear(4, 1))
    before = [layer.weight.clone() for layer in model]
    fitted(Schedule(2), model, rates={model[1]: 0.0})
    assert [torch.equal(old, layer.weight.cpu()) for old, layer in zip(before, model, strict=True)] == [
        True,
        True,
        False,
    ]


def test_an_interrupted_run_resumes_to_the_same_result_but_only_with_the_same_data(tmp_path):
    def run(data, stop=2.0):
        done = []

        def progress(stage, share):
            if share > stop:
                raise KeyboardInterrupt
            done.append(share)

        with resumable(tmp_path / "saved", seconds=0), about("line", np.array([data])):
            return fitted(Schedule(6, rate=0.03), progress=progress)[1], done[0]

    whole = run(1)[0]
    for data, resumes in ((1, True), (2, False)):
        with pytest.raises(KeyboardInterrupt):
            run(1, stop=0.55)
        scores, began_at = run(data)
        assert scores == whole and (began_at > 0.5) == resumes
        assert not (tmp_path / "saved").exists()


def test_a_sparse_embedding_changes_only_in_the_rows_that_are_used():
    table = nn.Embedding(5, 2, sparse=True)
    before = table.weight.detach().clone()

    def loss(rows):
        return table(torch.tensor(rows, device=device_of(table))).sum()

    train(table, lambda random: [[1, 3]], loss, None, Schedule(2, weight_decay=1))
    assert (table.weight.cpu() != before).any(1).tolist() == [False, True, False, True, False]


def test_divergence_is_an_error():
    with pytest.raises(StudypathError, match="diverged"):
        fitted(Schedule(2), validate=lambda: float("nan"))


def test_batches_by_length_hold_every_example_once_with_little_padding():
    random = np.random.default_rng(0)
    lengths = random.integers(1, 100, 1000)
    batches = by_length(lengths, 16, random)
    assert sorted(np.concatenate(batches)) == list(range(1000))
    assert sum(len(batch) * lengths[batch].max() for batch in batches) < 1.15 * lengths.sum()
    assert not np.array_equal(np.concatenate(batches), np.concatenate(by_length(lengths, 16, random)))
