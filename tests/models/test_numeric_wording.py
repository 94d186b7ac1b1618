import pytest

from zoo.models.tasks.numeric import in_report_wording


@pytest.mark.parametrize(
    ("question", "worded"),
    [
        ("By what percent did sales grow?", "What was the percentage change in sales?"),
        ("how many percent have costs fallen since 2019", "What was the percentage change in costs since 2019?"),
        ("What % did rent go up by from 2018 to 2019?", "What was the percentage change in rent from 2018 to 2019?"),
        ("What percent of sales did boats make up?", None),
        ("What percent did sales grow in 2019, as a share of assets?", None),
        ("How much did sales grow?", None),
    ],
)
def test_only_a_plain_question_about_a_change_is_reworded(question, worded):
    assert in_report_wording(question) == (worded or question)
