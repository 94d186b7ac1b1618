# Whether variables, the position layer and diverse search each add to v1. v4 and v1-beam take v1's weights.
# The recorded result is that of:
# zoo study experiments/studies/claims-transcharttext.yaml --seeds 0 1 2
model: transcharttext
seeds: [0, 1, 2]
scores: [bleu, cell_precision, cell_recall]
settings: {model.checked: false, trainer.val_check_interval: null}
cells:
  v1: &plain
    model.variables: false
    model.position_layer: []
    model.beam: 1
    model.groups: 1
  v2: {<<: *plain, model.variables: true}
  v3: {<<: *plain, model.position_layer: [recurrent, convolutional, feed_forward]}
  v4: {<<: *plain, model.beam: 6, model.groups: 3}
  v1-beam: {<<: *plain, model.beam: 6}
baselines: {v1-beam: v4}
presets:
  small: # A network so small that its dev loss flattens within minutes. Of our additions it keeps pre_norm and tied_words.
    settings:
      model:
        {pointers: false, neighbours: 0, strict: false, sort_rows: false, stop_penalty: 0, no_repeat: 0}
      model.width: 128
      model.decoder_layers: 2
      model.dropout: 0.0
      model.muon: false
      model.lr: 4.0e-3
      trainer.max_steps: 2400
  paper: # 80 epochs, in batches that keep a GPU busy.
    settings: {data.batch_size: 256, model.lr: 4.0e-4, trainer.max_steps: 1790}
