# Where SQAR's `small` score comes from: each cell takes one group of our additions out.
# It is scored on held-out training tables, which have rows. To find their reader, set PYTHONPATH to the checkout.
# The recorded result is that of:
# zoo study experiments/studies/additions-sqar.yaml --seeds 0
model: sqar
scores: [logical_form, execution, pattern]
settings: {data: experiments.sqar.held_out.HeldOut, data.size: 881, trainer.val_check_interval: null}
cells:
  all: {}
  no-cells: &headers {model.cells: false, model.types: false}
  no-marks: {<<: *headers, model.marks: false, model.packed_headers: false}
  no-tally: {model.tally: false}
  no-in-batch: {model.tally: false, model.in_batch: false}
  no-pointer-aids: {model.values_first: false, model.pointer_cues: false}
  no-swaps: {model.swap_to: 0}
  plain-search: {model.neighbours: 10, model.temperature: null, model.beam: 1}
baselines: {no-marks: no-cells, no-in-batch: no-tally}
presets:
  tiny:
    settings: {data: sample}
