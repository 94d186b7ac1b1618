import zlib

import pytest
import torch

from zoo.models.components.search.tensors import Search, Shortlist

END, OPTIONS, LONGEST, CHARTS = 0, 7, 6, 5


def chances(chart, prefix):
    """A made-up decoder, whose next token depends on the whole prefix."""
    generator = torch.Generator().manual_seed(zlib.crc32(repr((chart, tuple(prefix))).encode()))
    return (2 * torch.randn(OPTIONS, generator=generator)).log_softmax(0)


def step(context, state, history):
    """It reads the prefix from its state, so a state that strays from its hypothesis shows."""
    seen = torch.cat([*state, history[..., -1:]], -1)
    rows = [
        [chances(chart, own[1:]) for own in beams] for chart, beams in zip(context.tolist(), seen.tolist(), strict=True)
    ]
    return torch.stack([torch.stack(row) for row in rows]), [seen]


def searched(beam, groups, diversity=1.0):
    return Search(beam, groups, diversity, LONGEST, END)(step, torch.arange(CHARTS), [], torch.full((CHARTS,), 1))


def plain(chart, size, groups=1, diversity=0.0, accept=lambda *_: True):
    live, done = [[(0.0, ())] for _ in range(groups)], [[] for _ in range(groups)]
    for length in range(LONGEST + 1):
        taken = []
        for group in range(groups):
            longer = [
                (score + chance, (*prefix, token))
                for score, prefix in live[group]
                for token, chance in enumerate(chances(chart, prefix).tolist())
                if (length < LONGEST or token == END) and accept(chart, (*prefix, token))
            ]
            best = sorted(longer, key=lambda each: diversity * taken.count(each[1][-1]) - each[0])
            best = best[: size - len(done[group])]
            taken += [tokens[-1] for _, tokens in best]
            done[group] += [(score, tokens[:-1]) for score, tokens in best if tokens[-1] == END]
            live[group] = [each for each in best if each[1][-1] != END]
    return [{tokens: pytest.approx(score, abs=1e-4) for score, tokens in own} for own in done]


def of_group(found, group):
    return {each.tokens: each.score for each in found if each.group == group}


def test_one_group_is_beam_search_of_six():
    assert [[of_group(found, 0)] for found in searched(6, 1)] == [plain(chart, 6) for chart in range(CHARTS)]


def test_without_diversity_each_group_is_beam_search_of_two():
    for chart, found in enumerate(searched(6, 3, 0.0)):
        assert [of_group(found, group) for group in range(3)] == plain(chart, 2) * 3


@pytest.mark.parametrize("diversity", [1.0, 5.0])
def test_the_first_group_is_beam_search_of_two_and_the_others_keep_away(diversity):
    results = searched(6, 3, diversity)
    for chart, found in enumerate(results):
        assert [of_group(found, 0)] == plain(chart, 2)
        assert [of_group(found, group) for group in range(3)] == plain(chart, 2, 3, diversity)
    assert any(of_group(found, 0).keys() != of_group(found, 2).keys() for found in results)


def test_a_beam_of_one_is_greedy():
    for chart, (found,) in enumerate(searched(1, 1)):
        tokens = []
        while len(tokens) < LONGEST and (best := int(chances(chart, tokens).argmax())) != END:
            tokens.append(best)
        assert found.tokens == tuple(tokens)


def decode(beams):
    """After the end comes only the end."""
    scores, _ = step(beams.inputs, [beams.history[..., :-1]], beams.history)
    return torch.where(beams.history[..., -1:] == END, torch.eye(OPTIONS)[END].log(), scores)


def run(search, accept=None):
    return search.run(decode, torch.full((CHARTS,), 1), accept)


def no_repeat(chart, tokens):
    return len(set(tokens)) == len(tokens) and chart + 1 not in tokens


@pytest.mark.parametrize(("size", "groups"), [(1, 1), (3, 1), (2, 2)])
def test_the_next_best_candidate_takes_the_place_of_a_rejected_one(size, groups):
    search = Search(size * groups, groups, 1.0, LONGEST, END)
    assert run(search, no_repeat) != run(search) == run(search, lambda *_: True)
    for chart, found in enumerate(run(search, no_repeat)):
        assert [of_group(found, group) for group in range(groups)] == plain(chart, size, groups, 1.0, no_repeat)


@pytest.mark.parametrize("top_k", [OPTIONS, 2])
def test_an_input_whose_candidates_are_all_rejected_has_no_hypothesis(top_k):
    asked = []

    def accept(chart, tokens):
        asked.append(chart)
        return chart != 1

    search, start = Search(3, 1, 0.0, LONGEST, END), torch.full((CHARTS,), 1)
    found = search.run(lambda beams: Shortlist(*decode(beams).topk(top_k)), start, accept)
    assert ([chart for chart in range(CHARTS) if not found[chart]], asked.count(1)) == ([1], top_k)


def test_an_ended_hypothesis_can_be_made_to_compete_for_its_place():
    results = run(Search(3, 1, 0.0, LONGEST, END, displace_ended=True))
    for chart, found in enumerate(results):
        beam = [(0.0, ())]
        for length in range(LONGEST + 1):
            longer = [
                (score + chance, (*prefix, token))
                for score, prefix in beam
                for token, chance in enumerate(chances(chart, prefix).tolist())
                if END not in prefix and (length < LONGEST or token == END)
            ]
            beam = sorted(longer + [(score, prefix) for score, prefix in beam if END in prefix], reverse=True)[:3]
        assert [hypothesis.tokens for hypothesis in found] == [tokens[:-1] for _, tokens in beam]
    assert list(map(set, results)) != list(map(set, searched(3, 1)))
