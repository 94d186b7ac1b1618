import json

import pytest


@pytest.fixture
def publisher_files(shop):
    """Made-up SParC, CoSQL and Spider over one database, in their publisher's layout: {name: {path: bytes}}."""
    schema = shop.schema
    tables = {
        "db_id": "shop",
        "table_names_original": [table.name for table in schema.tables],
        "table_names": [table.label for table in schema.tables],
        "column_names_original": [[-1, "*"]] + [[c.table, c.name] for c in schema.columns],
        "column_names": [[-1, "*"]] + [[c.table, c.label] for c in schema.columns],
        "column_types": ["text"] + [c.kind for c in schema.columns],
        "primary_keys": [index + 1 for index, c in enumerate(schema.columns) if c.primary],
        "foreign_keys": [[child + 1, parent + 1] for child, parent in schema.key_pairs],
    }
    turns = [
        {"utterance": "List the customers.", "query": "SELECT name FROM customers"},
        {"utterance": "Those in Oslo?", "query": 'SELECT name\nFROM customers WHERE city = "Oslo"'},
    ]
    goal = {"utterance": "Who lives in Oslo?", "query": turns[1]["query"]}
    talks = [{"database_id": "shop", "interaction": some, "final": goal} for some in (turns, [], turns[:1])]
    questions = [{"db_id": "shop", "question": turn["utterance"], "query": turn["query"]} for turn in turns]

    def files(records, *paths):
        texts = {"tables.json": [tables, tables | {"db_id": "absent"}]} | dict.fromkeys(paths, records)
        return {path: json.dumps(content).encode() for path, content in texts.items()} | {
            "database/shop/shop.sqlite": shop.path.read_bytes()
        }

    return {
        "sparc": files(talks, "train.json", "dev.json"),
        "cosql": files(talks, "sql_state_tracking/cosql_train.json", "sql_state_tracking/cosql_dev.json"),
        "spider": files(questions, "train_spider.json", "dev.json"),
    }


@pytest.fixture
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ZOO_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def made_up_benchmarks(publisher_files, data_folder):
    for name, files in publisher_files.items():
        for path, content in files.items():
            (data_folder / name / path).parent.mkdir(parents=True, exist_ok=True)
            (data_folder / name / path).write_bytes(content)
    return data_folder
