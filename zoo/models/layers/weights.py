"""Loading another module's weights, so that none is dropped or left random without a word.

A part is a module's direct child, or a parameter of its own.
"""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from torch import Tensor, nn

from zoo.errors import RunError
from zoo.models.layers.pretrained import PretrainedEncoder


def parts_of(names: Iterable[str]) -> set[str]:
    """The parts that some weights or modules belong to."""
    return {name.partition(".")[0] for name in names}


def take_weights(
    network: nn.Module, weights: Mapping[str, Tensor], source: Path, needed: Collection[str] | None
) -> None:
    """Load each part that both have, whole.

    `needed` are the parts that both must have. Without them the weights are those of a whole model. The network may
    then add parts to it or leave some out, but not both, which is what renaming one looks like.
    """
    state = network.state_dict(keep_vars=True)
    loaded = {id(weight) for name, weight in state.items() if name in weights}  # A weight may have several names.
    missing = [name for name, weight in state.items() if id(weight) not in loaded]
    unused = [name for name in weights if name not in state]
    # An encoder is built without its published weights where an export is to give them.
    encoders = parts_of(name for name, child in network.named_modules() if isinstance(child, PretrainedEncoder))
    strict = (parts_of(state) & parts_of(weights)) | encoders | set(needed or ())
    if needed is not None or not (missing and unused):
        missing, unused = ([name for name in names if parts_of([name]) <= strict] for names in (missing, unused))
    faults = [f"{len(missing):,} of its own would stay random, such as {missing[0]}"] if missing else []
    faults += [f"{len(unused):,} have no place in it, such as {unused[0]}"] if unused else []
    if faults:
        raise RunError(
            f"The weights in {source} do not fit {type(network).__name__}: {', and '.join(faults)}. Keep the settings "
            "that they were trained with. A subclass that renames or wraps a module must give them its own names, "
            "in `starting_weights`."
        )
    try:
        network.load_state_dict({name: weight for name, weight in weights.items() if name in state}, strict=False)
    except RuntimeError as error:
        raise RunError(f"The weights in {source} do not fit this network. Keep the sizes that they have.") from error
