# TransChartText's variants, each of which adds one part to v1, and its five baselines. v4 takes v1's weights.
model: transcharttext
seeds: [0, 1, 2]
scores: [bleu, cell_precision, cell_recall]
cells:
  v1: &plain {model.variables: false, model.position_layer: [], model.beam: 1, model.groups: 1}
  v2: {<<: *plain, model.variables: true}
  v3: {<<: *plain, model.position_layer: [recurrent, convolutional, feed_forward]}
  v4: {<<: *plain, model.beam: 6, model.groups: 3}
  full: {model.beam: 6, model.groups: 3}
  ws2017: {model: ws2017}
  chen2019: {model: chen2019}
  ncp2019: {model: ncp2019}
  hdtag: {model: hdtag}
  datatrans: {model: datatrans}
presets:
  small:
    settings: {trainer.max_steps: 500, trainer.val_check_interval: null}
