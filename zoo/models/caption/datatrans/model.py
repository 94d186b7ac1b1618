"""DataTrans (Gong et al., 2019)."""

from zoo.models.caption.transcharttext.model import ChartTransformer


class DataTrans(ChartTransformer):
    """A Transformer over records with a content-selection head. It has no variables and no position layer."""
