# Whether retrieving a pattern beats classifying it, whether paraphrases help, and whether the subset's design matters.
# The recorded result is that of:
# zoo study experiments/studies/claims-sqar.yaml --seeds 0 1 2
model: sqar
seeds: [0, 1, 2]
scores: [logical_form, pattern, logical_form_given_gold_pattern]
settings: {trainer.val_check_interval: null}
cells:
  retriever-881: {data.size: 881}
  classifier-881: {data.size: 881, model.classifier: true}
  paraphrases-881: &paraphrases # The other pairs are left for the probe.
    data.size: 881
    stages.paraphrase.skip: false
    stages.paraphrase.data.size: 9000
  uniform-850: {data.subset: uniform, data.size: 850}
  hybrid-897: {data.subset: hybrid, data.size: 897}
  retriever-110: {data.size: 110}
  classifier-110: {data.size: 110, model.classifier: true}
  paraphrases-110: {<<: *paraphrases, data.size: 110}
baselines: {retriever-881: classifier-881, retriever-110: classifier-110, paraphrases-110: retriever-110}
presets:
  small: # Headers only. The preset's own encoder has already been trained on Quora's paraphrases.
    settings:
      model.encoder: cross-encoder/ms-marco-MiniLM-L6-v2
      model.encoder_config: {attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.0}
      stages.finetune.model:
        marks: false
        types: false
        cells: false
        packed_headers: false
        tally: false
        in_batch: false
        values_first: false
        pointer_cues: false
        swap_to: 0
        neighbours: 10
        temperature: null
        beam: 1
      stages.finetune.data.batch_size: 12
      stages.finetune.trainer.max_steps: 515
    cells:
      retriever-110: &shorter {stages.finetune.trainer.max_steps: 185}
      classifier-110: *shorter
      paraphrases-110: *shorter
  tiny:
    cells: {uniform-850: {data.size: 40}, hybrid-897: {data.size: 40}}
