# TransChartText's variants, each of which adds one part to v1, and its five baselines. v1-beam and v4 take v1's weights.
# The baselines have no pointers, neighbours or strict search, so the paper's variants go without. `extras` has the three.
# All cells have the baselines' `marks`. None is `gated`.
# The recorded result is that of:
# zoo study experiments/studies/chart-variants.yaml --seeds 0 --split test
model: transcharttext
seeds: [0, 1, 2]
scores: [bleu, cell_precision, cell_recall]
settings: {model.checked: false}
cells:
  v1: &plain
    <<: &bare {model.pointers: false, model.neighbours: 0, model.strict: false, model.marks: true, model.gated: false}
    model.variables: false
    model.position_layer: []
    model.beam: 1
    model.groups: 1
  v1-beam: {<<: *plain, model.beam: 6}
  v2: {<<: *plain, model.variables: true}
  v3: {<<: *plain, model.position_layer: [recurrent, convolutional, feed_forward]}
  v4: {<<: *plain, model.beam: 6, model.groups: 3}
  full: {<<: *bare, model.beam: 6, model.groups: 3}
  extras: {<<: *bare, model.pointers: true, model.neighbours: 6, model.strict: true, model.beam: 6, model.groups: 3}
  ws2017: {model: ws2017}
  chen2019: {model: chen2019, model.gated: false}
  ncp2019: {model: ncp2019}
  hdtag: {model: hdtag}
  datatrans: {model: datatrans}
presets:
  small:
    settings: {trainer.max_steps: 500, trainer.val_check_interval: null}
    cells: # The variants are trained as DataTrans is.
      v1: &adamw {model.muon: false, model.lr: 1.5e-3, model.dropout: 0.15}
      v1-beam: *adamw
      v2: *adamw
      v3: *adamw
      v4: *adamw
      full: *adamw
      extras: *adamw
