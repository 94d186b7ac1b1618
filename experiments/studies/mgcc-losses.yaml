# MGCC's four contrast losses, each alone and together, against none. All cells of a seed share one retriever.
# The recorded result is that of:
# zoo study experiments/studies/mgcc-losses.yaml --seeds 0 --split test --only none all
model: mgcc
seeds: [0, 1, 2]
scores: [execution, program]
cells:
  none: {model: finqanet}
  all: {}
  sem: {model.row: false, model.col: false, model.val: false}
  row: {model.sem: false, model.col: false, model.val: false}
  col: {model.sem: false, model.row: false, model.val: false}
  val: {model.sem: false, model.row: false, model.col: false}
presets:
  small:
    settings:
      stages.generator.model.muon: false
      stages.retriever.trainer.max_steps: 150
      stages.generator.trainer.max_steps: 400
      trainer.val_check_interval: null
