import math

import numpy as np
import pytest
import torch
import transformers

import zoo
from zoo.data import Conversation, Page, PageQuestion, PageTable, Turn, read_examples
from zoo.data.sample.pages import sample_page
from zoo.models.components.linking.overlap import Query
from zoo.models.components.seq2seq.features import Part
from zoo.models.components.seq2seq.numeric import _answer, page_pairs, page_parts
from zoo.models.components.seq2seq.sql import lowered, turn_parts
from zoo.models.components.seq2seq.writing import Written
from zoo.models.t5.model import T5, T5Captions
from zoo.sql.parsing import parse_sql
from zoo.tables.reports import read_page
from zoo.training.config.resolving import resolve


@pytest.fixture(scope="module")
def examples():
    return read_examples("sample", "train")[::10]


def built(examples, **settings):
    torch.manual_seed(0)
    model = T5.from_preset("tiny", **settings)
    model.fit_vocabulary("sample", examples)
    model.configure_model()
    return model


def text_of(parts):
    return " ".join(part.text for part in parts)


@pytest.mark.parametrize(
    ("data", "module"), [("wikisql", "t5"), ("sample", "t5"), ("finqa", "t5-numeric"), ("chart2text", "t5-caption")]
)
def test_the_data_decides_the_task(data, module):
    assert resolve({"name": "t5", "data": {"name": data}}).last.module == module


def test_a_turn_has_its_history_the_schema_and_the_cells_that_it_names(shop):
    assert text_of(turn_parts(shop, ["Who is in oslo?", "How many?"])).startswith(
        "How many? || Who is in oslo? | customers : id , name , city ( oslo ) , age | products : id ,"
    )


def test_only_values_keep_their_capitals():
    assert (
        lowered("""SELECT "O'Æ B" FROM T WHERE A = 'It''s "X"'""") == """select "o'Æ b" from t where a = 'It''s "X"'"""
    )


def test_every_target_reads_back_as_its_gold_query(examples):
    tokens = built(examples).featurizer.tokens
    for example in examples:
        schema = example.database.schema
        written = [parse_sql(tokens.text(tokens(target)), schema) for _, target in T5.pairs(example)]
        assert written == [turn.gold(schema) for turn in example.turns]


def test_a_long_schema_keeps_what_the_question_names(examples, make_database):
    filler = "".join(f"CREATE TABLE xq{n} (zz, yy, ww);" for n in range(50))
    parts = turn_parts(make_database(filler + "CREATE TABLE customers (name, city)"), ["List each city."])
    featurizer = built(examples).featurizer
    ids, seen = featurizer.read(parts)
    assert (len(ids) <= 64, all(seen)) == (True, False)
    assert featurizer.tokens.text(ids).endswith("| customers : name , city")


def test_no_column_stands_without_its_table(examples, make_database):
    database = make_database(f"CREATE TABLE customers (name); CREATE TABLE {'xq_' * 40} (city)")
    featurizer = built(examples).featurizer
    assert featurizer.tokens.text(featurizer.read(turn_parts(database, ["Who?"]))[0]) == "Who? | customers : name"


def test_a_question_past_the_input_is_an_error(examples, shop):
    assert "Shorten it" in built(examples).ask(shop, "zq " * 200).error


@pytest.mark.parametrize("beam", [1, 3])
def test_a_probability_is_the_product_of_its_tokens(beam, tiny_runs, shop):
    model = zoo.load(tiny_runs("t5").path, device="cpu", settings={"model.beam": beam})
    parts, tokens = turn_parts(shop, ["How many customers are there?"]), model.featurizer.tokens
    with model.predicting():
        text, chance = model.write([parts, [Part("A shorter one", 0)]])[0].texts[0]
        source, written, expected = torch.tensor([model.featurizer.read(parts)[0]]), [0], 1.0
        for token in tokens.framed(tokens(text)):
            expected *= model.network(source, decoder_input_ids=torch.tensor([written])).logits[0, -1].softmax(0)[token]
            written.append(token)
    assert math.log(chance) == pytest.approx(math.log(expected), abs=1e-3)


def test_the_search_keeps_the_likeliest_extensions_within_its_margin(tiny_runs, shop):
    parts = [turn_parts(shop, [question]) for question in ("How many customers are there?", "Show the prices.")]

    def plain(model, own, margin):
        source, going, done = torch.tensor([model.featurizer.read(own)[0]]), [(0.0, [0])], []
        while going:
            extended = []
            for score, ids in going:
                chances = model.network(source, decoder_input_ids=torch.tensor([ids])).logits[0, -1].log_softmax(0)
                extended += [(score + chance, [*ids, token]) for token, chance in enumerate(chances.tolist())]
            best = sorted(extended, reverse=True)[: 3 - len(done)]
            best = [each for each in best if each[0] > best[0][0] - margin]
            done += [each for each in best if each[1][-1] == 1 or len(each[1]) > 64]
            going = [each for each in best if each not in done]
        return [model.featurizer.tokens.text(ids) for _, ids in sorted(done, reverse=True)]

    counts = []
    for margin in (0.01, 100):
        settings = {"model.beam": 3, "model.margin": margin, "model.length_penalty": 0}
        model = zoo.load(tiny_runs("t5").path, device="cpu", settings=settings)
        with model.predicting():
            found = [[text for text, _ in each.texts] for each in model.write(parts)]
            assert found == [plain(model, own, margin) for own in parts]
        counts.append(len(found[0]))
    assert counts == [1, 3]


@pytest.mark.parametrize(("greedy_first", "counts"), [(True, [1, 3]), (False, [3, 3])])
def test_the_beam_is_searched_where_the_greedy_text_is_of_no_use(greedy_first, counts, tiny_runs, shop):
    settings = {"model.beam": 3, "model.margin": 100, "model.greedy_first": greedy_first}
    model = zoo.load(tiny_runs("t5").path, device="cpu", settings=settings)
    with model.predicting():
        written = model.write([turn_parts(shop, ["Show the prices."])] * 2, lambda number, _: number == 0)
    assert [len(each.texts) for each in written] == counts


def test_a_caller_can_constrain_each_input_by_its_number(examples):
    model = built(examples)
    wanted = [tuple(model.featurizer.tokens.framed(model.featurizer.tokens(text))) for text in ("select name", "from")]
    inputs = [[Part(text, 0)] for text in ("The longest input is searched last", "Short", "Nothing fits")]

    def accept(number, tokens):
        return number < 2 and wanted[number][: len(tokens)] == tokens

    with model.predicting():
        written = model.write(inputs, lambda *_: False, accept, top_k=model.featurizer.tokens.size)
    assert [[text for text, _ in output.texts] for output in written] == [["select name"], ["from"], []]


def test_the_first_program_that_runs_is_the_answer_with_its_cells():
    query = Query(PageQuestion("q", read_page(sample_page("report")), "How did net sales change?"), "rows")
    parts = page_parts(query)
    assert "Net sales : 2023 = 1380 ; 2022 = 1200" in text_of(parts)
    texts = [("divide(1380, 0)", 0.5), ("subtract(1380", 0.2), ("subtract(1380, 1200), add(#0, 77777)", 0.1)]
    answer = _answer(query, Written(texts, [True] * len(parts)))
    assert (answer.value, answer.confidence) == (77957, 0.1)
    assert [(each.row, each.column) for each in answer.evidence] == [("Net sales", "2023"), ("Net sales", "2022")]
    assert "divides by zero" in _answer(query, Written(texts[:2], [True] * len(parts))).error


@pytest.mark.parametrize("kind", ["untied T5", "Bart", "MBart"])
def test_another_checkpoint_learns_the_signs_that_it_lacks_and_is_exported_whole(kind, shop, tmp_path):
    pieces = ["<pad>", "</s>", "<unk>", "▁", *"abcdefghijklmnopqrstuvwxyz"]
    tokenizer = transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0)
    ids = {"vocab_size": len(pieces), "d_model": 16, "pad_token_id": 0, "eos_token_id": 1, "decoder_start_token_id": 0}
    if kind != "untied T5":
        ids |= {"decoder_start_token_id": None} if kind == "MBart" else {}
        sizes = {f"{side}_{size}": 2 for side in ("encoder", "decoder") for size in ("layers", "ffn_dim")}
        network = transformers.AutoModelForSeq2SeqLM.from_config(getattr(transformers, f"{kind}Config")(**ids, **sizes))
    else:
        config = transformers.T5Config(**ids, d_kv=4, d_ff=8, num_layers=1, tie_word_embeddings=False)
        network = transformers.T5ForConditionalGeneration(config)
        network.lm_head.weight = torch.nn.Parameter(torch.randn(len(pieces), 16))
    for part in (network, tokenizer):
        part.save_pretrained(tmp_path / "own")
    example = Conversation("young", shop, (Turn("who is young", "SELECT age FROM customers WHERE age <= 30"),))
    model = built([example], encoder=str(tmp_path / "own"), encoder_config={"dropout_rate": 0.0}).eval()
    assert {module.p for module in model.modules() if isinstance(module, torch.nn.Dropout)} <= {0}
    assert getattr(model.network.config, "dropout", 0) == 0
    assert torch.equal(model.network.lm_head.weight[: len(pieces)], network.lm_head.weight)
    (pair,) = model.featurizer.encode(example)
    assert "<" in model.featurizer.tokens.text(pair.target)
    model.export(tmp_path / "export")
    batch = model.featurizer.collate([pair], np.random.default_rng(0))
    assert zoo.load(tmp_path / "export", device="cpu").losses(batch) == model.losses(batch)
    with model.predicting():
        assert model.write([[Part("who", 0)]])[0].texts


def test_an_encoder_without_a_decoder_is_refused(star_run, refused):
    encoder = star_run.path / "stages" / "pretrain" / "encoder"
    assert "has no decoder" in refused("train", "t5", "--preset", "tiny", "--model.encoder", encoder)


def test_a_tokenizer_that_no_export_can_hold_is_refused(tmp_path, refused):
    for part in (transformers.T5Config(), transformers.ByT5Tokenizer()):
        part.save_pretrained(tmp_path)
    assert "no fast tokenizer" in refused("train", "t5", "--preset", "tiny", "--model.encoder", tmp_path)


def test_the_decoder_is_fed_as_transformers_would(examples):
    model = built(examples).eval()
    pairs = [pair for example in examples for pair in model.featurizer.encode(example)]
    batch = model.featurizer.collate(pairs, np.random.default_rng(0))
    theirs = model.network(batch.source, attention_mask=batch.mask, labels=batch.target).loss
    assert model.losses(batch)["tokens"].item() == pytest.approx(theirs.item(), rel=1e-5)


def test_the_stop_penalty_comes_off_the_end_of_a_caption():
    charts = read_examples("chart-sample", "dev")[:1]

    def written(penalty):
        torch.manual_seed(0)
        model = T5Captions.from_preset("tiny", beam=1, max_target=8, stop_penalty=penalty)
        model.fit_vocabulary("sample", charts)
        model.configure_model()
        with model.predicting():
            return model.write([parts for parts, _ in model.pairs(charts[0])])[0].texts[0]

    ended, ended_dearer, cut_off, cut_off_dearer = (written(penalty)[1] for penalty in (-41.0, -40.0, 40.0, 41.0))
    assert (ended / ended_dearer, cut_off / cut_off_dearer) == pytest.approx((math.e, 1), rel=1e-3)


@pytest.mark.parametrize("data", ["sparc", "cosql"])
def test_it_trains_on_the_goal_questions_as_star_does(data):
    stages = [resolve({"name": name, "data": {"name": data}}).last for name in ("t5", "star")]
    assert [stage.data["goals"] for stage in stages] == [True, True]


@pytest.mark.parametrize(
    ("kind", "texts", "value", "column"),
    [("span", ("1,380",), 1380, "2023"), ("span", ("2022",), None, "2022"), ("count", ("Net sales",), 1, "Item")],
)
def test_a_span_is_taught_as_text_and_read_back_from_the_page(kind, texts, value, column):
    page = Page((), (PageTable((("Item", "2023", "2022"), ("Net sales", "1,380", "1,200"))),))
    example = PageQuestion("q", page, "What?", answer=texts, kind=kind, counted=texts)
    ((parts, target),) = page_pairs(example)
    answer = _answer(Query(example, "rows"), Written([("quote: snow", 0.6), (target, 0.3)], [True] * len(parts)))
    assert (answer.spans, answer.value, answer.evidence[0].column, answer.confidence) == (texts, value, column, 0.3)
