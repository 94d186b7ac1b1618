# Where TransChartText's `small` score comes from, and which position layer suits it. `all` has `marks`, which `small` lacks.
# The recorded result is that of:
# zoo study experiments/studies/additions-transcharttext.yaml --seeds 0
model: transcharttext
scores: [bleu, cell_precision, cell_recall]
settings: {model.checked: false, model.marks: true, trainer.val_check_interval: null}
cells:
  all: {}
  no-layer: {model.position_layer: []}
  only-recurrent: {model.position_layer: [recurrent]}
  only-convolutional: {model.position_layer: [convolutional]}
  only-feed-forward: {model.position_layer: [feed_forward]}
  no-gates: {model.gated: false}
  no-pointers: {model.pointers: false}
  no-neighbours: {model.neighbours: 0}
  no-marks: {model.marks: false, model.sort_rows: false}
  no-layout: {model.pre_norm: false, model.tied_words: false}
presets:
  small: # Five epochs, with a smaller network and AdamW.
    settings:
      model: {width: 128, decoder_layers: 2, dropout: 0.15, muon: false, lr: 4.0e-3}
      trainer.max_steps: 1200
