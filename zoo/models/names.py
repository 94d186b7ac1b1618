"""The registry of models. Adding one takes a folder and a line here."""

from zoo.registry import Registry

MODELS = Registry(
    "model",
    {
        "star": "zoo.models.star.parser.STAR",
        "sqar": "zoo.models.sqar.parser.SQAR",
        "mgcc": "zoo.models.mgcc.contrast.MGCC",
        "finqanet": "zoo.models.mgcc.generator.FinQANet",
        "transcharttext": "zoo.models.transcharttext.network.TransChartText",
        "ws2017": "zoo.models.transcharttext.recurrent.networks.WS2017",
        "chen2019": "zoo.models.transcharttext.recurrent.networks.Chen2019",
        "ncp2019": "zoo.models.transcharttext.recurrent.planning.NCP2019",
        "hdtag": "zoo.models.transcharttext.recurrent.networks.HDTag",
        "datatrans": "zoo.models.transcharttext.datatrans.network.DataTrans",
        "t5": "zoo.models.t5.queries.T5",
    },
)

MODULES = Registry(
    "model",
    {
        **MODELS.paths,
        "star-pretraining": "zoo.models.star.pretraining.STARPretraining",
        "sqar-paraphrasing": "zoo.models.sqar.paraphrase.SQARParaphrasing",
        "mgcc-retriever": "zoo.models.mgcc.retriever.MGCCRetriever",
        "t5-numeric": "zoo.models.t5.programs.T5Programs",
        "t5-caption": "zoo.models.t5.captions.T5Captions",
    },
)
"""The models, their earlier stages, and their classes for other tasks."""
