"""The pretrained encoder."""

import torch

from zoo.models.layers import pretrained


def test_predicting_in_parts_gives_the_states_of_the_whole_batch(monkeypatch):
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    still = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    encoder = pretrained.PretrainedEncoder(pretrained.describe_encoder("random", sizes | still, ()), None, 32)
    torch.manual_seed(0)
    mask = torch.arange(30) < torch.tensor([3, 30, 7, 9, 1, 8])[:, None]
    inputs = torch.randint(50, mask.shape), mask, torch.randn(*mask.shape, 16), torch.randint(2, mask.shape)
    whole, shapes = encoder.train()(*inputs), []
    monkeypatch.setattr(pretrained, "PIECES_AT_ONCE", 20)
    encoder.model.register_forward_hook(lambda _, __, output: shapes.append(tuple(output[0].shape[:2])))
    assert torch.allclose(encoder.eval()(*inputs)[mask], whole[mask], atol=1e-5)
    assert shapes == [(1, 30), (2, 9), (2, 7), (1, 1)]
