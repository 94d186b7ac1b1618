"""A model's settings: one flat, frozen dataclass, whose fields say what they are for and which values they take."""

import operator
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args, get_origin

from zoo.errors import ConfigError

Role = Literal["shared", "decoding", "features", "stage"]
"""What else a setting bears on.

- `shared`: the stages of a run, and a model and the export that it starts from, must agree on it.
- `decoding`: it may be changed when a trained model is loaded.
- `features`: it changes what the featurizer's `encode` returns, so the feature cache is keyed by it.
- `stage`: it takes an earlier stage's export. A saved model holds all that it took from there, and omits the path.
"""

NETWORKS = ("encoder", "generator", "judge", "reranker")
"""The settings that name a pretrained network, which may be a folder."""

_BOUNDS: dict[str, Callable[[Any, Any], bool]] = {
    "at least": operator.ge,
    "above": operator.gt,
    "at most": operator.le,
    "below": operator.lt,
}


def setting(
    default: Any,
    help: str,
    *roles: Role,
    at_least: float | None = None,
    above: float | None = None,
    at_most: float | None = None,
    below: float | None = None,
) -> Any:
    """A field of a `Settings` class. The bounds do not apply to None.

    A stored run that is older than the setting gets `default`, so that must mean what the model did without it.
    """
    limits = zip(_BOUNDS, (at_least, above, at_most, below), strict=True)
    about = {"help": help, "roles": roles, "bounds": {words: limit for words, limit in limits if limit is not None}}
    return field(default_factory=lambda: deepcopy(default), metadata=about)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Those of the optimiser, which every model takes."""

    lr: float = setting(5.0e-4, "The peak learning rate of new weights.", at_least=0)
    encoder_lr: float = setting(1.0e-4, "The peak learning rate of a pretrained encoder's top layer.", at_least=0)
    layer_decay: float = setting(1.0, "The factor on that rate for each layer further down.", at_least=0)
    weight_decay: float = setting(0.01, "AdamW's weight decay, on matrices only.", at_least=0)
    muon: bool = setting(False, "Update the new weights of linear layers by Muon, and only the others by AdamW.")
    warmup: float = setting(0.1, "The share of the steps over which the rates rise.", at_least=0, at_most=1)

    def __post_init__(self) -> None:
        """A subclass adds the checks that concern several settings."""
        for entry in fields(self):
            value, bounds = getattr(self, entry.name), entry.metadata.get("bounds", {})
            if get_origin(entry.type) is Literal and value not in (choices := get_args(entry.type)):
                raise ConfigError(f"{entry.name} cannot be {value!r}. Choose from: {', '.join(map(str, choices))}.")
            if value is not None and not all(_BOUNDS[words](value, limit) for words, limit in bounds.items()):
                wanted = " and ".join(f"{words} {limit}" for words, limit in bounds.items())
                raise ConfigError(f"{entry.name} must be {wanted}, not {value}.")

    @classmethod
    def names(cls, role: Role) -> tuple[str, ...]:
        """The settings that have a role."""
        return tuple(entry.name for entry in fields(cls) if role in entry.metadata.get("roles", ()))

    def fingerprint(self) -> str:
        """Text that changes with the settings that shape features."""
        return repr({name: getattr(self, name) for name in self.names("features")})
