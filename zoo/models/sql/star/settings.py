"""The settings of STAR's two stages."""

from dataclasses import dataclass
from typing import Literal

from zoo.models.components.grammar_parser.settings import GrammarParserSettings, TurnSettings
from zoo.models.layers.huggingface import RANDOM
from zoo.models.settings import setting


@dataclass(frozen=True, kw_only=True)
class StateSettings(TurnSettings):
    """Those of the previous query's schema state, which both stages read."""

    state_noise: float = setting(
        0.0, "The share of training turns whose previous state is blanked or has a wrong column.", at_least=0, at_most=1
    )


@dataclass(frozen=True, kw_only=True)
class STARSettings(GrammarParserSettings, StateSettings):
    """Those of fine-tuning."""

    sst_weight: float = setting(0.5, "The weight of schema state tracking during fine-tuning. 0 turns it off.")


@dataclass(frozen=True, kw_only=True)
class STARPretrainingSettings(StateSettings):
    """Those of the pretraining objectives."""

    sst: bool = setting(True, "Predict each column's state in the turn's query.")
    udt: bool = setting(True, "Draw the turns of a conversation together, by how alike their queries are.")
    mlm: bool = setting(True, "Predict masked words of the utterances, and which schema items the query uses.")
    rtd: bool = setting(False, "Give `mlm` ELECTRA's form: the encoder detects the tokens that a generator replaced.")
    generator: str = setting(RANDOM, "That generator's Hugging Face name or folder, or `random`.")
    semantic_share: float = setting(
        0.5,
        "The share of the Jaccard similarity in UDT's weights. The tree kernel has the rest.",
        at_least=0,
        at_most=1,
    )
    temperature: float = setting(0.05, "The temperature of UDT's softmax.", above=0)
    two_views: bool = setting(True, "Encode each turn both clean and masked. Only masked takes half the time.")
    weighting: Literal["learned", "fixed"] = setting("learned", "Learn the objectives' weights, or keep them equal.")
