"""A model's last stage, which predicts, and is scored in validation and testing."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

from zoo.data.core.batching import ExampleBatch
from zoo.data.core.examples import ConfidenceFeatures
from zoo.data.core.reader import Reader
from zoo.data.registry import read_examples
from zoo.metrics.evaluation import evaluate, flatten
from zoo.models.base import ZooModule


class _Predictions(list[Any]):
    """Lightning moves a step's output to the CPU, and fails on frozen dataclasses unless their list has a `to`."""

    def to(self, *_: Any, **__: Any) -> Self:
        return self


class ZooPredictor(ZooModule):
    """A model's last stage, which also predicts. A subclass writes `infer` too."""

    has_confidence: ClassVar[bool] = False
    """Whether its answers are `judged`, so that the loop calibrates it."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._readers: dict[str, Reader] = {}
        self._predicted: dict[str, list[tuple[Any, Any]]] = defaultdict(list)

    @abstractmethod
    def infer(self, examples: Sequence[Any]) -> list[Any]:
        """One prediction for each unlabelled example."""

    def predict(self, examples: Sequence[Any]) -> list[Any]:
        """One prediction per example. Evaluation and users' files both come through here, and labels do not.

        The examples may also be a `datasets.Dataset`, or a list of its records. Of splits, it takes the reported one.
        """
        listed = list(examples)
        if isinstance(examples, Mapping) or (listed and isinstance(listed[0], Mapping)):
            listed = read_examples(examples)
        with self.predicting():
            return self.infer([example.without_labels() for example in listed])

    def forward(self, batch: Any) -> Any:
        """The predictions for a batch or a list of whole examples, or the named loss terms of a training batch."""
        examples = batch.examples if isinstance(batch, ExampleBatch) else batch
        if isinstance(examples, Sequence) and all(hasattr(example, "without_labels") for example in examples):
            return self.predict(examples) if examples else []
        return super().forward(batch)

    def predict_step(self, batch: ExampleBatch, batch_idx: int = 0, dataloader_idx: int = 0) -> list[Any]:
        """One prediction for each of some whole examples."""
        return _Predictions(self.predict(batch.examples) if batch.examples else [])

    def judged(self, prediction: Any, grounds: ConfidenceFeatures) -> Any:
        """A prediction with its confidence features, and the confidence and the doubt that follow from them."""
        confidence, doubt = self.calibration.judge(grounds)
        return replace(prediction, confidence=confidence, doubt=doubt, grounds=grounds)

    def predict_with_gold(self, examples: Sequence[Any], predictions: Sequence[Any]) -> dict[str, list[Any]]:
        """Predictions that were given part of the label, by the name of that part. They are scored apart."""
        return {}

    def validation_step(self, batch: ExampleBatch, batch_idx: int, dataloader_idx: int = 0) -> None:
        """Predict some whole examples."""
        self._readers[batch.reader.name] = batch.reader
        predictions = self.predict(batch.examples) if batch.examples else []
        self._predicted[batch.reader.name] += zip(predictions, batch.examples, strict=True)

    def test_step(self, batch: ExampleBatch, batch_idx: int, dataloader_idx: int = 0) -> None:
        """Predict some whole examples."""
        self.validation_step(batch, batch_idx)

    def on_validation_epoch_end(self) -> None:
        """Log the scores as `val/...`."""
        self._log_scores("val")

    def on_test_epoch_end(self) -> None:
        """Log the scores as `test/...`."""
        self._log_scores("test")

    def _log_scores(self, prefix: str) -> None:
        for name, pairs in self._predicted.items():
            predictions, examples = [prediction for prediction, _ in pairs], [example for _, example in pairs]
            scores = evaluate(self._readers[name].metrics, predictions, examples).scores
            self.log_dict(flatten({prefix: {name: scores} if len(self._predicted) > 1 else scores}))
        self._predicted.clear()
