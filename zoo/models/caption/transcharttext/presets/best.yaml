# For your own tables: only what a chart supports, its main facts, and tables unlike Statista's, on two CPU cores.
extends: small
data: {name: chart2text+everyday}
model: {facts: true, supported_labels: true, strict: false, muon: true, stop_penalty: 0.0}
trainer: {max_steps: 3000, val_check_interval: null}
chart2text: null # That part of small would shorten the schedule.
