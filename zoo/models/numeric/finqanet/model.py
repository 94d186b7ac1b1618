"""FinQANet: the shared retriever and generator, with nothing added."""

from zoo.models.components.programs.generator import ProgramGenerator


class FinQANet(ProgramGenerator):
    """Numeric questions over a report: retrieve facts, then write an arithmetic program (Chen et al., 2021)."""

    citation = (
        "Chen, Chen, Smiley, Shah, Borova, Langdon, Moussa, Beane, Huang, Routledge and Wang (2021). "
        "FinQA: A Dataset of Numerical Reasoning over Financial Data. EMNLP."
    )
    published = {"finqa/test": {"FinQANet with BERT-base": {"execution": 50.0, "program": 48.0}}}
