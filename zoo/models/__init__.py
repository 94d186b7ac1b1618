"""The models, and the base classes for adding one."""

from typing import TYPE_CHECKING

from zoo.registry import lazy_exports

if TYPE_CHECKING:
    from zoo.models.base import ZooModule, ZooPredictor
    from zoo.models.caption.transcharttext.model import TransChartText
    from zoo.models.components.grammar_parser.model import GrammarParser
    from zoo.models.components.programs.retriever import MGCCRetriever
    from zoo.models.numeric.mgcc.model import MGCC
    from zoo.models.settings import Settings, setting
    from zoo.models.sql.sqar.model import SQAR
    from zoo.models.sql.sqar.pretraining import SQARParaphrasing
    from zoo.models.sql.star.model import STAR
    from zoo.models.sql.star.pretraining import STARPretraining
    from zoo.models.tasks.caption import CaptionModel
    from zoo.models.tasks.numeric import NumericModel
    from zoo.models.tasks.sql import SQLModel

__all__ = [
    "MGCC",
    "SQAR",
    "STAR",
    "CaptionModel",
    "GrammarParser",
    "MGCCRetriever",
    "NumericModel",
    "SQARParaphrasing",
    "SQLModel",
    "STARPretraining",
    "Settings",
    "TransChartText",
    "ZooModule",
    "ZooPredictor",
    "setting",
]

__getattr__ = lazy_exports(__name__, __file__)
