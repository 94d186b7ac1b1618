extends: recurrent-tiny
model: {gated: true}
