"""DataTrans (Gong, Crego and Senellart, 2019)."""

from zoo.models.components.records.transformer import RecordTransformer


class DataTrans(RecordTransformer):
    """A Transformer over records with a content-selection head. It has no variables and no position layer."""

    citation = "Gong, Crego and Senellart (2019). Enhanced Transformer Model for Data-to-Text Generation. WNGT."
