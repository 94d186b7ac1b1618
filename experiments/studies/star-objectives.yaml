# What STAR's pretraining adds, each of its objectives, and LGESQL's line graph.
# The recorded result is that of:
# zoo study experiments/studies/star-objectives.yaml --seeds 0 --only no-pretraining pretraining line-graph
model: star
seeds: [0, 1, 2]
scores: [question_match, interaction_match, execution]
settings: {model.line_graph: false}
cells:
  no-pretraining: {stages.pretrain.skip: true}
  pretraining: {}
  line-graph: {model.line_graph: true}
  no-sst: {stages.pretrain.model.sst: false}
  no-udt: {stages.pretrain.model.udt: false}
  mlm-only: {stages.pretrain.model.sst: false, stages.pretrain.model.udt: false}
presets:
  small:
    settings: {model.muon: false, model.lr: 8.0e-4, stages.finetune.trainer.max_steps: 400, trainer.val_check_interval: null}
  tiny:
    settings: {model.relation_layers: 2}
