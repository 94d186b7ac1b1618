"""The models, and the base classes for adding one."""

from typing import TYPE_CHECKING

from zoo.registry import lazy_exports

if TYPE_CHECKING:
    from zoo.models.base import ZooModule as ZooModule
    from zoo.models.caption.transcharttext.model import TransChartText as TransChartText
    from zoo.models.components.grammar_parser.model import GrammarParser as GrammarParser
    from zoo.models.components.programs.retriever import MGCCRetriever as MGCCRetriever
    from zoo.models.numeric.mgcc.model import MGCC as MGCC
    from zoo.models.predictor import ZooPredictor as ZooPredictor
    from zoo.models.settings import Settings as Settings
    from zoo.models.settings import setting as setting
    from zoo.models.sql.sqar.model import SQAR as SQAR
    from zoo.models.sql.sqar.pretraining import SQARParaphrasing as SQARParaphrasing
    from zoo.models.sql.star.model import STAR as STAR
    from zoo.models.sql.star.pretraining import STARPretraining as STARPretraining
    from zoo.models.tasks.caption import CaptionModel as CaptionModel
    from zoo.models.tasks.numeric import NumericModel as NumericModel
    from zoo.models.tasks.sql import SQLModel as SQLModel

__getattr__ = lazy_exports(__name__, __file__)
