"""Chen2019's settings."""

from dataclasses import dataclass

from zoo.models.components.records.settings import RecurrentSettings
from zoo.models.settings import setting


@dataclass(frozen=True, kw_only=True)
class Chen2019Settings(RecurrentSettings):
    """Those of the convolutions."""

    gated: bool = setting(False, "Gate each convolution's output, so that the encoder starts near the identity.")
