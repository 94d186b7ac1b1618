# SQAR's learning rates. It is scored on questions of held-out training tables, so that test selects nothing.
# In the checkout, with .venv active: wandb sweep --project tablezoo experiments/sqar/sweep.yaml, then the agent that it names.
program: zoo
method: bayes
run_cap: 20
metric: {name: scores/wikisql-held-out/dev/logical_form, goal: maximize}
parameters:
  model.lr: {distribution: log_uniform_values, min: 3.0e-4, max: 6.0e-3}
  model.encoder_lr: {distribution: log_uniform_values, min: 3.0e-5, max: 6.0e-4}
  model.dropout: {values: [0.0, 0.1, 0.3]}
command:
  - ${interpreter}
  - -m
  - ${program}
  - train
  - sqar
  - --data=experiments.sqar.held_out.HeldOut
  - --data.size=881
  - ${args}
