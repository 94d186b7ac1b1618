"""The models, and the base classes for adding one."""

from typing import TYPE_CHECKING

from zoo.registry import lazy_exports

if TYPE_CHECKING:
    from zoo.models.base import ZooModule, ZooPredictor
    from zoo.models.mgcc.contrast import MGCC
    from zoo.models.mgcc.retriever import MGCCRetriever
    from zoo.models.sqar.paraphrase import SQARParaphrasing
    from zoo.models.sqar.parser import SQAR
    from zoo.models.star.parser import STAR
    from zoo.models.star.pretraining import STARPretraining
    from zoo.models.transcharttext.network import TransChartText

__all__ = [
    "MGCC",
    "SQAR",
    "STAR",
    "MGCCRetriever",
    "SQARParaphrasing",
    "STARPretraining",
    "TransChartText",
    "ZooModule",
    "ZooPredictor",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "MGCC": "mgcc.contrast",
        "MGCCRetriever": "mgcc.retriever",
        "SQAR": "sqar.parser",
        "SQARParaphrasing": "sqar.paraphrase",
        "STAR": "star.parser",
        "STARPretraining": "star.pretraining",
        "TransChartText": "transcharttext.network",
        "ZooModule": "base",
        "ZooPredictor": "base",
    },
)
