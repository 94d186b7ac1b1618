"""Writing SQL under the incremental checker, for any text model whose search can reject a token."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from zoo.models.components.search.tensors import Accept
from zoo.models.components.seq2seq.features import Part
from zoo.models.components.seq2seq.writing import Written
from zoo.models.settings import Settings, setting
from zoo.progress import log
from zoo.sql.checking.checker import Checker, Mode
from zoo.sql.checking.tokens import TokenChecker
from zoo.sql.schema import Schema


@dataclass(frozen=True, kw_only=True)
class CheckingSettings(Settings):
    """Those of the checker. A model's settings extend them beside its others."""

    checking: Mode = setting("guards", "What a hypothesis must pass: off, lex, parse or guards.", "decoding")
    top_k: int = setting(2, "How many of a hypothesis's likeliest next tokens are checked.", "decoding", at_least=1)


class ConstrainedWrite(Protocol):
    """`TextModel.write`, or a stand-in."""

    def __call__(
        self, inputs: Sequence[Sequence[Part]], *, accept: Accept | None = None, top_k: int | None = None
    ) -> list[Written]: ...


@dataclass(frozen=True)
class CheckedWriter:
    """A model's `write` under the checker. `decode` and `end` are its tokenizer's, as `TokenChecker` takes them."""

    write: ConstrainedWrite
    decode: Callable[[Sequence[int]], str]
    end: int
    settings: CheckingSettings

    def __call__(self, inputs: Sequence[Sequence[Part]], schemas: Sequence[Schema]) -> list[Written]:
        """The texts that pass for each input. One that loses every hypothesis is searched again, unchecked."""
        if self.settings.checking == "off":
            return self.write(inputs)
        checkers = {schema: Checker(schema, self.settings.checking) for schema in set(schemas)}
        judges = [TokenChecker(checkers[schema], self.decode, self.end) for schema in schemas]
        found = self.write(inputs, accept=lambda number, tokens: judges[number](tokens), top_k=self.settings.top_k)
        # A text that was cut off at the longest length has had no end token checked.
        outputs = [
            replace(written, texts=[(text, chance) for text, chance in written.texts if judge.checker.accepts(text)])
            for written, judge in zip(found, judges, strict=True)
        ]
        if failed := [number for number, written in enumerate(outputs) if not written.texts]:
            log.info(
                f"No hypothesis passed the checker in {len(failed):,} of {len(inputs):,} turns. Trying without it."
            )
            for number, written in zip(failed, self.write([inputs[number] for number in failed]), strict=True):
                outputs[number] = written
        return outputs
