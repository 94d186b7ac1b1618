# The paper's sizes are the defaults. It gives no decoder depth, optimiser or batch size.
extends: paper
model: {gated: true}
