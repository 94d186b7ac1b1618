"""WikiSQL's submission format: a JSON object a line, with column indices and the question's spelling."""

from zoo.data.reader import Reader


class FormReader(Reader):
    """A data set of single questions over one table that is scored like WikiSQL."""

    task = "sql"
    metrics = ("logical_form", "table_execution")
    submission_suffix = ".jsonl"
