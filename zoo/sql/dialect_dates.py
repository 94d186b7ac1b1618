"""SQLite's date functions in other engines. sqlglot writes most; the templates are for those that it gets wrong."""

from sqlglot import exp

from zoo.sql.formulas import PERIOD_OF_FORMAT, date_part
from zoo.sql.tree import Part

SECONDS_A_DAY = 86_400

_FORMATS = {period: form for form, period in PERIOD_OF_FORMAT.items()}
_START_OF_TEXT = "SUBSTRING(CAST({date} AS VARCHAR) FROM 1 FOR {length})"
_PERIODS = {
    "bigquery": "FORMAT_TIMESTAMP('{format}', CAST({date} AS TIMESTAMP))",
    "teradata": "TO_CHAR({date}, '{picture}')",
    **dict.fromkeys(("druid", "solr"), _START_OF_TEXT),
}
_SECONDS = {
    "bigquery": "TIMESTAMP_DIFF(CAST({end} AS TIMESTAMP), CAST({start} AS TIMESTAMP), SECOND)",
    **dict.fromkeys(("tsql", "fabric"), "DATEDIFF_BIG(SECOND, {start}, {end})"),
    **dict.fromkeys(("oracle", "teradata"), f"(CAST({{end}} AS DATE) - CAST({{start}} AS DATE)) * {SECONDS_A_DAY}"),
    **dict.fromkeys(("mysql", "dremio", "drill", "druid", "solr"), "TIMESTAMPDIFF(SECOND, {start}, {end})"),
}


def translate_dates(query: exp.Expr, dialect: str) -> None:
    """Change a query in place. Its names must be spelled already, since a template holds them as text."""
    for node in list(query.find_all(exp.Sub)):
        for side in (node.this, node.expression):  # The latest of some days is the day of the latest date.
            if isinstance(side, exp.Min | exp.Max) and (found := date_part(side.this)) and found[0] == "days":
                side.replace(exp.Anonymous(this="JULIANDAY", expressions=[type(side)(this=found[1].copy())]))
        end, start = date_part(node.this), date_part(node.expression)
        if end and start and end[0] == start[0] == "days":
            node.replace(_days(end[1], start[1], dialect))
    for call in list(query.find_all(exp.TimeToStr, exp.Date)):
        if found := date_part(call):
            call.replace(_period(*found, dialect))


def _period(part: Part, date: exp.Expr, dialect: str) -> exp.Expr:
    """As text, which is what SQLite gives."""
    form = _FORMATS[part]
    if template := _PERIODS.get(dialect):
        picture = form.replace("%Y", "YYYY").replace("%m", "MM").replace("%d", "DD")
        return exp.var(template.format(date=date.sql(dialect), format=form, picture=picture, length=len(picture)))
    return exp.TimeToStr(this=exp.TsOrDsToTimestamp(this=date.copy()), format=exp.Literal.string(form))


def _days(end: exp.Expr, start: exp.Expr, dialect: str) -> exp.Expr:
    """With the fraction of a day."""
    if template := _SECONDS.get(dialect):
        seconds: exp.Expr = exp.var(template.format(end=end.sql(dialect), start=start.sql(dialect)))
    else:
        later, earlier = (exp.cast(date.copy(), "TIMESTAMP") for date in (end, start))
        seconds = exp.DateDiff(this=later, expression=earlier, unit=exp.var("SECOND"))
    return exp.Div(this=exp.cast(seconds, "DOUBLE"), expression=exp.Literal.number(SECONDS_A_DAY), typed=True)
