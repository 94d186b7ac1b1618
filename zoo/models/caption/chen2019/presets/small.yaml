extends: recurrent-small
model: {gated: true}
