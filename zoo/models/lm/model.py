"""A causal language model on each task. Given data of another task than `sql`, `zoo train lm` takes its class."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import torch
import transformers
from torch import Tensor
from torch.nn import functional

from zoo.artifacts.export import Export
from zoo.data.numeric.examples import NumericPrediction, PageQuestion
from zoo.data.sql.examples import SQLPrediction
from zoo.errors import ConfigError
from zoo.models.components.seq2seq.caption import TextCaptions
from zoo.models.components.seq2seq.checking import CheckedWriter
from zoo.models.components.seq2seq.features import IGNORED
from zoo.models.components.seq2seq.numeric import page_pairs, write_programs
from zoo.models.components.seq2seq.sql import turn_pairs, write_queries
from zoo.models.components.seq2seq.writing import TextModel
from zoo.models.layers.huggingface import RANDOM, causal_mask, fetch_weights, quietly, stored_config
from zoo.models.layers.linear import RepeatedLinear, use_onednn_linear
from zoo.models.lm.decoding import CausalDecoder, last_places
from zoo.models.lm.features import PromptBatch, PromptFeaturizer, open_checkpoint, unfenced
from zoo.models.lm.settings import LMCaptionSettings, LMQuerySettings, LMSettings
from zoo.models.tasks.numeric import NumericModel
from zoo.models.tasks.sql import SQLModel
from zoo.serving.chat import Context


class CausalLM(TextModel):
    """A Hugging Face causal model, which is prompted, or fine-tuned on its answers through LoRA."""

    settings: LMSettings
    featurizer: PromptFeaturizer
    instruction: ClassVar[str]
    """The system message."""
    needs_training = False
    trains_in_fp16 = False  # Most are pretrained in bf16, and some overflow fp16.

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.featurizer = PromptFeaturizer(self.settings, self.pairs, self.instruction)

    def ignored_settings(self) -> dict[str, str]:
        """Those of the adapters, if there are none."""
        of_adapters = () if self.settings.lora_rank else ("lora_alpha", "lora_dropout")
        return super().ignored_settings() | dict.fromkeys(of_adapters, "lora_rank is 0")

    def prepare(self) -> None:
        """Fetch and check the checkpoint."""
        open_checkpoint(name := self.settings.encoder, self.settings.encoder_config or {}, ())
        if name != RANDOM:
            fetch_weights(transformers.AutoModelForCausalLM, name)

    def start_from(self, path: str | Path) -> None:
        """The export's prompt comes with it, so it must be of the same task."""
        if (export := Export.find(path)).task != self.task:
            raise ConfigError(
                f"{path} is prompted for the {export.task} task. Start from a run of the {self.task} task."
            )
        super().start_from(export.folder)

    def build(self, fresh: bool) -> None:
        """The network. With LoRA it is frozen, and each linear layer but the output has an adapter."""
        import peft  # Slow to import, and listing the models should not pay for it.

        settings, name, kind = self.settings, self.settings.encoder, transformers.AutoModelForCausalLM
        config = stored_config(self.featurizer.fitted["encoder"]["config"])
        with quietly():
            network = fetch_weights(kind, name, config=config) if fresh and name != RANDOM else kind.from_config(config)
        self.network = network
        if settings.lora_rank:
            adapters = peft.LoraConfig(
                r=settings.lora_rank,
                lora_alpha=settings.lora_alpha,
                lora_dropout=settings.lora_dropout,
                target_modules="all-linear",
                fan_in_fan_out=any(isinstance(layer, transformers.Conv1D) for layer in self.network.modules()),
            )
            try:
                peft.inject_adapter_in_model(adapters, self.network)
            except ValueError as error:
                raise ConfigError(
                    f"LoRA does not fit {name}: {str(error).splitlines()[0][:200]} Try lora_dropout 0, or lora_rank 0."
                ) from error
        use_onednn_linear(self.network, RepeatedLinear)
        self.first_token = self.end_token = self.featurizer.prompt["end"]  # The decoder starts from the prompt.

    def losses(self, batch: PromptBatch) -> dict[str, Tensor]:
        """The mean cross-entropy of the answers' tokens."""
        if batch.tokens.is_cpu and torch.is_autocast_enabled("cpu"):  # Fused attention is slow there.
            self.network.set_attn_implementation("eager")
        count, mask = batch.target.shape[1], causal_mask(self.network.config, batch.tokens)
        output = self.network(batch.tokens, attention_mask=mask, use_cache=False, **last_places(self.network, count))
        flat = output.logits[:, -count:].flatten(0, 1).float()
        return {"tokens": functional.cross_entropy(flat, batch.target.flatten(), ignore_index=IGNORED)}

    def decoder(self, sources: Sequence[list[int]], top_k: int) -> CausalDecoder:
        """The prompts are read once."""
        return CausalDecoder(self.network, sources, top_k, self.end_token, self.stop_penalty)

    def text_of(self, tokens: Sequence[int]) -> str:
        """Of a text with a code block, only that."""
        return unfenced(super().text_of(tokens))


class LMPrograms(CausalLM, NumericModel):
    """A language model, for numeric questions."""

    pairs = staticmethod(page_pairs)
    instruction = "Answer only with a program, such as: subtract(9, 8), divide(#0, 8)"

    def propose(self, examples: Sequence[PageQuestion]) -> list[NumericPrediction]:
        """The likeliest text that runs as a program, or that quotes the page."""
        return write_programs(self.write, examples)


class LMCaptions(CausalLM, TextCaptions):
    """A language model, for captions."""

    settings: LMCaptionSettings
    instruction = "Write a short caption for this chart."


class LM(CausalLM, SQLModel):
    """A causal language model, prompted or fine-tuned through LoRA (Hu et al., 2022)."""

    citation = (
        "Hu, Shen, Wallis, Allen-Zhu, Li, Wang, Wang and Chen (2022). LoRA: Low-Rank Adaptation of Large Language "
        "Models. ICLR 2022. arXiv:2106.09685."
    )
    other_modules = {"numeric": LMPrograms, "caption": LMCaptions}
    settings: LMQuerySettings
    pairs = staticmethod(turn_pairs)
    instruction = "Answer the first question only with SQLite. Earlier ones follow ||."

    def ignored_settings(self) -> dict[str, str]:
        """A checked greedy text always reads as a query, so it could never call for the beam."""
        checked = {"greedy_first": "a checked query always comes from the whole beam"}
        return super().ignored_settings() | (
            {"top_k": "checking is off"} if self.settings.checking == "off" else checked
        )

    def propose(self, contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
        """The beam's texts, read as SQL. With `checking`, only those that pass PICARD's checker."""
        if self.settings.checking == "off":
            return write_queries(self.write, contexts)
        writer = CheckedWriter(self.write, self.featurizer.tokens.decode, self.end_token, self.settings)
        schemas = [context.database.schema for context in contexts]
        return write_queries(lambda inputs, _: writer(inputs, schemas), contexts)
