"""The settings of a language model."""

from dataclasses import dataclass

from zoo.models.components.seq2seq.caption import TextCaptionSettings
from zoo.models.components.seq2seq.checking import CheckingSettings
from zoo.models.components.seq2seq.settings import Seq2SeqSettings
from zoo.models.settings import setting
from zoo.sql.checking.checker import Mode


@dataclass(frozen=True, kw_only=True)
class LMSettings(Seq2SeqSettings):
    """Those of a text model, with its prompt and its adapters."""

    encoder: str = setting(
        "HuggingFaceTB/SmolLM2-135M-Instruct", "A Hugging Face name or folder of a causal model, or `random`.", "shared"
    )
    shots: int = setting(0, "Training examples that every prompt shows with their answers.", "shared", at_least=0)
    lora_rank: int = setting(16, "The rank of LoRA's adapters. With 0, all weights are trained.", "shared", at_least=0)
    lora_alpha: int = setting(32, "An adapter's output is scaled by this over the rank.", "shared", at_least=1)
    lora_dropout: float = setting(0.0, "The dropout on an adapter's input.", at_least=0, below=1)


@dataclass(frozen=True, kw_only=True)
class LMQuerySettings(CheckingSettings, LMSettings):
    """With those of PICARD's checker."""

    checking: Mode = setting("off", "What a hypothesis must pass: off, lex, parse or guards.", "decoding")


@dataclass(frozen=True, kw_only=True)
class LMCaptionSettings(TextCaptionSettings, LMSettings):
    """With those of a caption model."""
