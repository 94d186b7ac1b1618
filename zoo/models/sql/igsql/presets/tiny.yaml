extends: tiny # The edit decoder's.
model: {cross_turn_layers: 1}
