# For your own reports: both benchmarks and everyday wording, on two CPU cores.
extends: small
data:
  name: finqa+tatqa+everyday
model:
  captions: true
  synonyms: true
stages:
  retriever:
    skip: true # The generator can read whole what the retriever would choose from.
  generator:
    model: {excerpt: 4, max_length: 416, muon: true}
    data: {batch_size: 32}
    trainer: {max_steps: 3100, val_check_interval: null}
finqa: null # That part of small would shorten the schedule.
