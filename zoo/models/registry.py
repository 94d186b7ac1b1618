"""The registry of models. Adding one takes a folder and a line here."""

from dataclasses import dataclass
from typing import Any

from zoo.registry import Registry, T

MODELS = Registry(
    "model",
    {
        "star": "zoo.models.sql.star.model.STAR",
        "editsql": "zoo.models.sql.editsql.model.EditSQL",
        "igsql": "zoo.models.sql.igsql.model.IGSQL",
        "istsql": "zoo.models.sql.istsql.model.ISTSQL",
        "r2sql": "zoo.models.sql.r2sql.model.R2SQL",
        "hiesql": "zoo.models.sql.hiesql.model.HIESQL",
        "grappa": "zoo.models.sql.grappa.model.GraPPa",
        "score": "zoo.models.sql.score.model.SCoRe",
        "picard": "zoo.models.sql.picard.model.PICARD",
        "delta": "zoo.models.sql.delta.model.DELTA",
        "gazp": "zoo.models.sql.gazp.model.GAZP",
        "sqar": "zoo.models.sql.sqar.model.SQAR",
        "mgcc": "zoo.models.numeric.mgcc.model.MGCC",
        "finqanet": "zoo.models.numeric.finqanet.model.FinQANet",
        "transcharttext": "zoo.models.caption.transcharttext.model.TransChartText",
        "ws2017": "zoo.models.caption.ws2017.model.WS2017",
        "chen2019": "zoo.models.caption.chen2019.model.Chen2019",
        "ncp2019": "zoo.models.caption.ncp2019.model.NCP2019",
        "hdtag": "zoo.models.caption.hdtag.model.HDTag",
        "datatrans": "zoo.models.caption.datatrans.model.DataTrans",
        "t5": "zoo.models.t5.model.T5",
        "lm": "zoo.models.lm.model.LM",
    },
)


@dataclass(frozen=True)
class Modules(Registry):
    """The models, and the `other_modules` that they declare, which have names such as `star-pretraining`."""

    def find(self, name: str, base: type[T]) -> type[T]:
        """Only the model that the name starts with is imported."""
        found = self._declared(name.partition("-")[0]).get(name)
        return found or super().find(name, base)

    def name_of(self, cls: type) -> str:
        """The name under which a run stores one of our classes, or else the class path."""
        name = super().name_of(cls)
        if not name.startswith("zoo."):
            return name
        return next((short for short, known in self.classes().items() if known is cls), name)

    def is_ours(self, name: str) -> bool:
        """Whether finding a name runs no other package's code."""
        return "." not in name

    def means(self, name: str, cls: type) -> bool:
        """Whether a stored name stands for a class. It imports no other package."""
        return self.find(name, object) is cls if self.is_ours(name) else name == Registry.name_of(self, cls)

    def classes(self) -> dict[str, Any]:
        """All of ours, by name."""
        models = {name: self.find(name, object) for name in self.paths}
        return models | {name: cls for model in self.paths for name, cls in self._declared(model).items()}

    def _declared(self, model: str) -> dict[str, Any]:
        others = vars(Registry.find(self, model, object)).get("other_modules", {}) if model in self.paths else {}
        return {f"{model}-{suffix}": cls for suffix, cls in others.items()}


MODULES = Modules(
    "model", {**MODELS.paths, "grammar-parser": "zoo.models.components.grammar_parser.model.GrammarParser"}
)
"""With the shared parts that train by themselves, so that their exports load as ours."""
