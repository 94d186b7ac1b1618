# Where MGCC's `small` score comes from: each cell takes one group of our additions out.
# Only `no-marks` and `no-packing` train a retriever of their own. `no-beam` takes the weights of `all`.
# `all` has `from_retriever`, which `small` lacks.
# The recorded result is that of:
# zoo study experiments/studies/additions-mgcc.yaml --seeds 0 --only all no-beam no-cues no-leniency no-inheriting no-marks
model: mgcc
scores: [execution, program, recall_at_3]
settings: {model.from_retriever: true, trainer.val_check_interval: null}
cells:
  all: {}
  no-beam: {model.beam: 1}
  no-cues: {model.cell_features: false, model.pointer_cues: false}
  no-leniency: {model.any_order: false, model.any_mention: false}
  no-inheriting: {model.from_retriever: false}
  no-marks: {model.compact: false, model.marks: false}
  no-packing: {stages.retriever.model.packed: false, stages.retriever.model.context_weight: 1.0}
presets:
  small: # Short schedules with AdamW, on half the data.
    settings:
      stages.generator.model.muon: false
      stages.retriever.trainer.max_steps: 150
      stages.retriever.data.size: 2400
      stages.generator.trainer.max_steps: 400
      stages.generator.data.size: 3200
