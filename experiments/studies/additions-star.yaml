# Where STAR's `small` score comes from: each cell takes one group of our additions out.
# Only `no-marks` changes the pretraining too. The other cells share one pretrained encoder.
# The recorded result is that of:
# zoo study experiments/studies/additions-star.yaml --seeds 0 --only all no-marks no-pointer-cues no-goals no-state-aids
model: star
scores: [question_match, interaction_match, execution]
settings: {trainer.val_check_interval: null}
cells:
  all: {}
  no-marks: {model.marks: false, model.type_words: true}
  no-pointer-cues: {model.pointer_cues: false}
  no-goals: {stages.finetune.data.goals: false}
  no-state-aids: {model.state_noise: 0, model.sst_weight: 0}
  no-shortcuts: {model.schema_sample: null, model.train_embeddings: true}
presets:
  small:
    settings: {model.muon: false, model.lr: 8.0e-4, stages.finetune.trainer.max_steps: 1000}
