# Which similarity of two queries should weigh utterance dependency tracking.
model: star
seeds: [0, 1, 2]
scores: [question_match, interaction_match, execution]
cells:
  both: {}
  semantic: {stages.pretrain.model.semantic_share: 1.0}
  structural: {stages.pretrain.model.semantic_share: 0.0}
presets:
  small:
    settings: {model.muon: false, model.lr: 8.0e-4, stages.finetune.trainer.max_steps: 400, trainer.val_check_interval: null}
