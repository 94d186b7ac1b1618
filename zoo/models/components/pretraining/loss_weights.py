"""Weighing several objectives by their homoscedastic uncertainty (Kendall et al., 2018)."""

from abc import abstractmethod

import torch
from torch import Tensor, nn

from zoo.errors import ConfigError
from zoo.models.base import ZooModule

SIGMA_LR = 1.0e-3


def homoscedastic_loss(losses: Tensor, log_sigma: Tensor) -> Tensor:
    """sum_k L_k / (2 sigma_k^2) + log(1 + sigma_k^2). Both arguments are [K]."""
    variance = (2 * log_sigma).exp()
    return (losses / (2 * variance) + variance.log1p()).sum()


class WeightedObjectives(ZooModule):
    """A module with a weight for each loss term. Its `build` calls `build_weights`."""

    @abstractmethod
    def objectives(self) -> list[str]:
        """The names of the terms that `losses` gives."""

    def build_weights(self, learned: bool) -> None:
        """Every weight starts at one half, and stays there unless it is `learned`."""
        self.log_sigma = nn.Parameter(torch.zeros(len(self.objectives())), requires_grad=learned)

    def total_loss(self, losses: dict[str, Tensor]) -> Tensor:
        """The weighted sum. Each term's sigma is logged."""
        names = self.objectives()
        if set(names) != set(losses):
            raise ConfigError(f"objectives() lists {names}, but the terms are {list(losses)}. Extend both.")
        sigmas = self.log_sigma.detach().exp()
        self.extra_logs |= {f"sigma/{name}": sigma for name, sigma in zip(names, sigmas, strict=True)}
        return homoscedastic_loss(torch.stack([losses[name] for name in names]), self.log_sigma)

    def own_rates(self) -> dict[str, float]:
        """At an encoder's rate the weights would hardly move."""
        return {"log_sigma": SIGMA_LR}
