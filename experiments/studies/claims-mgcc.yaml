# Whether cell contrast beats FinQANet.
# The recorded result is that of:
# zoo study experiments/studies/claims-mgcc.yaml --seeds 0 1 2
model: mgcc
seeds: [0, 1, 2]
scores: [execution, program, execution_given_gold_facts]
settings: {trainer.val_check_interval: null}
cells:
  finqanet: {model: finqanet}
  mgcc: {}
presets:
  small: # Three epochs. Word overlap ranks the facts, so every run reads the same inputs.
    settings:
      stages.retriever.skip: true
      stages.generator.trainer.max_steps: 1170
      stages.generator.model:
        compact: false
        marks: false
        cell_features: false
        pointer_cues: false
        any_order: false
        any_mention: false
        muon: false
        facts: 3
        beam: 1
