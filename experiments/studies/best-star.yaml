# What STAR's preset best changes in the network and the optimiser, each alone, in short runs on SParC.
# The recorded result is that of:
# zoo study experiments/studies/best-star.yaml --seeds 0
model: star
seeds: [0, 1, 2]
scores: [question_match, interaction_match, execution]
settings: {stages.pretrain.skip: true, model.grammar: wide, model.lr: 1.2e-3, model.muon: true, model.line_graph: false}
cells:
  muon: {}
  adamw: {model.muon: false}
  line-graph: {model.line_graph: true, model.relation_layers: 2}
  twelve-layers:
    model.encoder: sentence-transformers/all-MiniLM-L12-v2
    model.encoder_config: {attention_probs_dropout_prob: 0.0}
    model.encoder_lr: 2.5e-4
    model.layer_decay: 0.92
presets:
  small:
    settings: {stages.finetune.trainer.max_steps: 400, trainer.val_check_interval: null}
  tiny:
    cells:
      twelve-layers: {model.encoder: random, model.encoder_config: {num_hidden_layers: 12}}
