# Whether Chen2019's convolutions gain from starting near the identity.
# The recorded result is that of:
# zoo study experiments/studies/chen2019-gates.yaml --seeds 0
model: chen2019
scores: [bleu, cell_precision, cell_recall]
settings: {model.checked: false}
cells:
  ungated: {model.gated: false}
  gated: {model.gated: true}
presets:
  small: # As long as in chart-variants.
    settings: {trainer.max_steps: 500, trainer.val_check_interval: null}
