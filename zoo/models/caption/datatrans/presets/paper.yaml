# As Chart2Text trains it: one encoder layer, whole cells as symbols, and no title.
extends: paper
model: {encoder_layers: 1, whole_cells: true, title: false, min_count: 1}
