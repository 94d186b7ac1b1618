import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch

from zoo.errors import ConfigError
from zoo.models.components.programs.losses import pair_loss, program_loss
from zoo.models.numeric.finqanet.model import FinQANet
from zoo.models.numeric.mgcc.model import drawn
from zoo.models.numeric.mgcc.settings import GRAINS


@pytest.fixture
def examples(growth):
    """The second has no supporting cell, and so adds nothing to a contrast."""
    return [growth, replace(growth, question="total rent?", program="add(14, 11)", facts=("text_2",))]


def batch_of(model, examples):
    features = [each for example in examples for each in model.featurizer.encode(example)]
    return features, model.featurizer.collate(features, np.random.default_rng(0))


def plain_contrast(model, grain, states, features):
    """One example's loss, by the paper's formula."""
    written, by_separator = features.input, model.settings.pooling == "separator"

    def mean(*spans):
        places = {place for start, end in spans for place in range(start, end)}
        return sum(states[place] for place in places) / len(places)

    anchor = model.anchor_maps[grain](states[written.asked] if by_separator else mean((1, written.asked)))
    positives, negatives = [], []
    for cell, signs in zip(written.cells, features.signs, strict=True):
        sentence, row, column, value = zip(cell[::2], cell[1::2], strict=True)
        whole = states[sentence[1]] if by_separator else mean(sentence, row, column)
        own = model.cell_maps[grain]({"sem": whole, "row": mean(row), "col": mean(column), "val": mean(value)}[grain])
        cosine = (own @ anchor / (own.norm() * anchor.norm())).item()
        if sign := signs[GRAINS.index(grain)]:
            (positives if sign > 0 else negatives).append(math.exp(cosine / model.settings.temperature))
    return -sum(math.log(each / (each + sum(negatives))) for each in positives)


@pytest.mark.parametrize(
    ("grain", "form"), list(product(GRAINS, [("mean", False), ("separator", False), ("mean", True)])), ids=str
)
def test_each_contrast_equals_a_plain_loop(grain, form, examples, built):
    model = built(examples, pooling=form[0], compact=form[1], facts=6, temperature=0.2, most_negatives=20)
    features, batch = batch_of(model, examples)
    expected = [plain_contrast(model, grain, *pair) for pair in zip(model.reader(batch.inputs), features, strict=True)]
    assert expected[0] > 0.1
    assert model.losses(batch)[grain].item() == pytest.approx(expected[0] / 2, rel=1e-4)


def test_the_separator_is_the_piece_after_the_question_and_after_each_cell(growth, built):
    featurizer = built([growth], compact=False).featurizer
    written = featurizer.encode(growth)[0].input
    assert {written.pieces[at] for at in (written.asked, *(c[1] for c in written.cells))} == {featurizer.pieces.sep}


@pytest.mark.parametrize("off", GRAINS)
def test_each_contrast_has_a_switch_and_the_total_is_the_papers(off, examples, built):
    model = built(examples, balance=0.7, facts=6, **{off: False})
    losses = model.losses(batch_of(model, examples)[1])
    assert set(losses) == {"program", *GRAINS} - {off}
    expected = 0.7 * losses["program"] + 0.3 * sum(losses[grain] for grain in GRAINS if grain != off)
    assert model.total_loss(losses).item() == pytest.approx(expected.item())


def test_the_baseline_is_mgcc_without_the_contrasts(examples, built):
    models = built(examples, FinQANet), built(examples, **dict.fromkeys(GRAINS, False))
    torch.testing.assert_close(*(model.state_dict() for model in models))
    torch.testing.assert_close(*(model.total_loss(model.losses(batch_of(model, examples)[1])) for model in models))


def test_at_most_so_many_cells_are_drawn():
    eligible = torch.tensor([[True, False, True, True], [False, True, False, False]])
    draws = torch.tensor([[0.9, 0.0, 0.5, 0.1]] * 2)
    assert drawn(eligible, draws, 2).tolist() == [[False, False, True, True], [False, True, False, False]]


def test_the_limits_on_cells_reach_the_loss(examples, built):
    def loss(**limit):
        model = built(examples, facts=6, **limit)
        return model.losses(batch_of(model, examples)[1])["sem"].item()

    assert max(loss(most_positives=1), loss(most_negatives=1)) < loss()


def test_a_compact_cell_has_no_separator(growth, built):
    with pytest.raises(ConfigError, match="compact false"):
        built([growth], pooling="separator")


def test_the_program_loss_averages_over_real_tokens():
    logits = torch.randn(2, 2, 3, generator=torch.Generator().manual_seed(0))
    options = {(0, 0): [1], (0, 1): [0, 2], (1, 0): [2]}
    right, expected = torch.zeros(2, 2, 3, dtype=torch.bool), 0
    for token, some in options.items():
        right[token][some] = True
        expected -= math.log(sum(math.exp(logits[token][o]) for o in some) / sum(map(math.exp, logits[token]))) / 3
    assert program_loss(logits, right).item() == pytest.approx(expected, rel=1e-5)


def test_the_pair_loss_is_a_two_way_cross_entropy():
    logits, gold = torch.tensor([[0.2, 1.5], [0.7, -1.0], [0.0, 0.4]]), torch.tensor([1, 0, 0])
    loss = pair_loss(logits[:, 1:] - logits[:, :1], gold[:, None].float(), gold[:, None] == 0)
    assert loss.item() == pytest.approx(torch.nn.functional.cross_entropy(logits, gold).item())
