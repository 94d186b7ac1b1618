extends: recurrent-paper
model: {gated: true}
