"""FinQA's submission format."""

from zoo.data.reader import Reader


class ProgramReader(Reader):
    """The base of the `numeric` task's readers."""

    task = "numeric"
    metrics = ("program_accuracy", "fact_recall")
    submission_suffix = ".json"

    def format_submission(self, predictions, examples):
        raise NotImplementedError

    def parse_submission(self, text, examples):
        raise NotImplementedError
