"""The registry of models. Adding one takes a folder and a line here."""

from zoo.registry import Registry

MODELS = Registry(
    "model",
    {
        "star": "zoo.models.star.parser.STAR",
        "sqar": "zoo.models.sqar.parser.SQAR",
        "mgcc": "zoo.models.mgcc.contrast.MGCC",
        "finqanet": "zoo.models.mgcc.generator.FinQANet",
    },
)

MODULES = Registry(
    "model",
    {
        **MODELS.paths,
        "star-pretraining": "zoo.models.star.pretraining.STARPretraining",
        "sqar-paraphrasing": "zoo.models.sqar.paraphrase.SQARParaphrasing",
        "mgcc-retriever": "zoo.models.mgcc.retriever.MGCCRetriever",
    },
)
"""The models and their earlier stages."""
