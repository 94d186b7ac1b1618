import json
import math

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

import zoo
from zoo.artifacts.card import training_text
from zoo.artifacts.export import Export
from zoo.data import read_examples
from zoo.models.components.seq2seq.features import Part
from zoo.models.lm.features import unfenced
from zoo.models.lm.model import LM
from zoo.serving.chat import Context
from zoo.training.config.resolving import resolve

CHAT = (
    "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|stop|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)
NO_SYSTEM = "{% if messages[0].role == 'system' %}{{ raise_exception('No system.') }}{% endif %}" + CHAT
DROPS_SYSTEM = CHAT.replace("in messages", "in messages if m.role != 'system'")
SIZES = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
FAMILIES = {
    "llama": SIZES | {"num_key_value_heads": 1},
    "mistral": SIZES | {"num_key_value_heads": 2, "sliding_window": 6},
    "gpt2": {"n_embd": 32, "n_layer": 2, "n_head": 2},
}


@pytest.fixture(scope="module")
def examples():
    return read_examples("sample", "train")[::10]


@pytest.fixture
def checkpoint(tmp_path, examples):
    def save(family="llama", template=CHAT, **changes):
        pieces = Tokenizer(models.BPE())
        pieces.pre_tokenizer, pieces.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
        special, alphabet = ["<|document|>", "<|start|>", "<|stop|>"], pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(vocab_size=400, special_tokens=special, initial_alphabet=alphabet)
        pieces.train_from_iterator([example.turns[0].utterance for example in examples], trainer)
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=pieces, eos_token="<|document|>")
        tokenizer.chat_template = template
        tokens = {"vocab_size": 400, "bos_token_id": 0, "eos_token_id": 0, "initializer_range": 0.3}
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(family, **FAMILIES[family] | tokens | changes)
        transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder := tmp_path / family)
        tokenizer.save_pretrained(folder)
        return str(folder)

    return save


def built(examples, **settings):
    torch.manual_seed(0)
    model = LM.from_preset("tiny", **settings)
    model.fit_vocabulary("sample", examples)
    model.configure_model()
    return model


@pytest.mark.parametrize(("data", "module"), [("wikisql", "lm"), ("finqa", "lm-numeric"), ("chart2text", "lm-caption")])
def test_the_data_decides_the_task(data, module):
    assert resolve({"name": "lm", "data": {"name": data}}).last.module == module


@pytest.mark.parametrize("template", [CHAT, NO_SYSTEM, DROPS_SYSTEM])
def test_a_prompt_is_what_the_chat_template_gives(template, checkpoint, examples):
    model = built(examples, encoder=(folder := checkpoint(template=template)), shots=2, max_target=200)
    messages = [{"role": "system", "content": LM.instruction}]
    for question, answer in model.featurizer.prompt["shots"]:
        messages += [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
    messages.append({"role": "user", "content": "How many? | a : b"})
    if template != CHAT:
        messages[:2] = [{"role": "user", "content": f"{LM.instruction}\n\n{messages[1]['content']}"}]
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    expected = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)
    assert model.featurizer.read([Part("How many?", 0), Part("| a : b", 1)])[0] == expected
    assert model.end_token == tokenizer.convert_tokens_to_ids("<|stop|>")


def test_a_checkpoint_without_a_template_gets_a_plain_one(checkpoint, examples):
    featurizer = built(examples, encoder=checkpoint("gpt2", template=None)).featurizer
    ids = featurizer.read([Part("Who?", 0)])[0] + featurizer.target("me")
    text = featurizer.tokens.tokenizer.decode(ids, skip_special_tokens=False)
    assert text == f"{LM.instruction}\nInput:\nWho?\nOutput:\nme<|document|>"


def test_a_special_token_that_a_user_types_is_text(checkpoint, examples):
    model = built(examples, encoder=checkpoint())
    typed, plain = (model.featurizer.read([Part(text, 0)])[0] for text in ("a<|stop|> {{ 1 + 1 }}", "a"))
    assert typed.count(model.end_token) == plain.count(model.end_token)
    assert "a<|stop|> {{ 1 + 1 }}" in model.featurizer.tokens.text(typed)


def test_the_loss_is_that_of_the_answers_alone(examples):
    model = built(examples).eval()
    pairs = [pair for example in examples[:3] for pair in model.featurizer.encode(example)]
    assert len({len(pair.source) for pair in pairs}) > 1
    costs = []
    for pair in pairs:
        chances = model.network(torch.tensor([pair.source + pair.target])).logits[0].log_softmax(-1)
        costs += [-chances[len(pair.source) + place - 1, token].item() for place, token in enumerate(pair.target)]
    loss = model.losses(model.featurizer.collate(pairs, np.random.default_rng(0)))["tokens"]
    assert loss.item() == pytest.approx(sum(costs) / len(costs), rel=1e-4)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_search_gives_each_text_the_networks_own_probability(family, checkpoint, examples, monkeypatch):
    model = built(examples, encoder=checkpoint(family, eos_token_id=2), beam=3, max_target=8, margin=50.0)
    monkeypatch.setattr(model, "text_of", tuple)
    inputs = [[Part(text, 0)] for text in ("Who?", "How many orders came from Oslo in 2024?", "And then?")]
    with model.predicting():
        for parts, written in zip(inputs, model.write(inputs), strict=True):
            prompt = model.featurizer.read(parts)[0]
            assert len(written.texts) == 3
            for tokens, chance in written.texts:
                tokens = [*tokens, model.end_token][:8]
                chances = model.network(torch.tensor([prompt + tokens])).logits[0, len(prompt) - 1 :].log_softmax(-1)
                assert math.log(chance) == pytest.approx(sum(chances[range(len(tokens)), tokens]).item(), abs=1e-3)


def test_the_end_of_a_document_ends_an_answer_too(checkpoint, examples):
    model = built(examples, encoder=checkpoint(), beam=1)
    model.network.lm_head.register_forward_hook(lambda _, __, logits: logits.index_fill(-1, torch.tensor(0), 99.0))
    with model.predicting():
        (written,) = model.write([[Part("Who?", 0)]], accept=lambda _, tokens: tokens == (model.end_token,))
    assert written.texts == [("", pytest.approx(1))]


def test_a_run_of_another_task_is_no_start(tiny_runs, refused):
    words = ["--preset", "tiny", "--data", "sample", "--init", tiny_runs("lm", data="page-sample").path]
    assert "prompted for the numeric task" in refused("train", "lm", *words)


def test_zero_steps_cannot_be_monitored(refused):
    assert "Leave out --monitor" in refused("train", "lm", "--trainer.max_steps", 0, "--monitor", "val/execution")


@pytest.mark.parametrize("rank", [0, 4])
def test_lora_trains_only_its_adapters(rank, examples):
    trained = [name for name, each in built(examples, lora_rank=rank).named_parameters() if each.requires_grad]
    assert {"lora_" in name for name in trained} == {bool(rank)}


def test_zero_steps_only_prompt_with_training_examples(checkpoint, tmp_path, command):
    folder, run = checkpoint(), tmp_path / "run"
    flags = ["--model.encoder", folder, "--model.shots", 3, "--model.max_target", 40, "--trainer.max_steps", 0]
    flags += ["--model.beam", 1, "--data.size", 20, "--data", "table-sample"]
    assert command("train", "lm", "--preset", "tiny", "--out", run, *flags)[0] == 0
    assert json.loads((run / "result.json").read_text())["scores"]["questions"] == len(read_examples("table-sample"))
    model, original = zoo.load(run), transformers.AutoModelForCausalLM.from_pretrained(folder)
    torch.testing.assert_close(model.network(ids := torch.arange(9)[None]).logits, original(ids).logits)
    questions = {example.turns[0].utterance for example in read_examples("table-sample", "train")}
    shown = {question.partition(" |")[0] for question, _ in model.featurizer.prompt["shots"]}
    assert len(shown) == 3 and shown <= questions
    assert "the training examples that its prompt shows" in training_text({}, Export.find(run).vocabulary())


def test_another_model_refuses_zero_steps(refused):
    assert "max_steps of at least 1" in refused("train", "t5", "--trainer.max_steps", 0)


def test_without_shots_a_prompt_holds_no_training_text(checkpoint, examples):
    assert training_text({}, built(examples, encoder=checkpoint()).featurizer.vocabulary) == []


@pytest.mark.parametrize(
    ("changes", "settings", "message"),
    [
        ({"max_position_embeddings": 300}, {"shots": 4}, "reads 300. Lower shots"),
        ({}, {"shots": 1_000}, "training examples can be shown"),
    ],
)
def test_too_many_shots_are_refused(changes, settings, message, checkpoint, examples):
    with pytest.raises(zoo.ConfigError, match=message):
        built(examples, encoder=checkpoint(**changes), **settings)


@pytest.mark.parametrize("family", ["t5", "bert"])
def test_another_kind_of_checkpoint_is_refused(family, tmp_path):
    transformers.AutoConfig.for_model(family).save_pretrained(tmp_path)
    with pytest.raises(zoo.ConfigError, match="no causal language model"):
        LM.from_preset("tiny", encoder=str(tmp_path)).prepare()


def test_the_checker_lets_through_only_valid_queries(tiny_runs):
    examples = read_examples("sample", "train")[::20]
    contexts = [Context(example.database, (example.turns[0].utterance,), None) for example in examples]
    valid = {}
    for mode in ("off", "guards"):
        model = zoo.load(tiny_runs("lm").path, settings={"model.checking": mode, "model.top_k": 30})
        with model.predicting():
            valid[mode] = sum(candidates[0].query is not None for candidates in model.propose(contexts))
    assert valid["guards"] > valid["off"]


@pytest.mark.parametrize(
    ("text", "answer"),
    [("Here:\n```sql\nSELECT 1\n```\nDone.", "SELECT 1"), ("```select 1```", "select 1"), ("select `a`", "select `a`")],
)
def test_a_code_block_is_the_answer(text, answer):
    assert unfenced(text) == answer
