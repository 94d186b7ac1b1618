# STAR, its ten baselines and two controls, each trained for about 25 minutes on one core. docs/leaderboard.md has the method.
# zoo study experiments/studies/sparc-leaderboard.yaml
seeds: [0]
scores: [question_match, interaction_match, execution, executable]
settings: {data: sparc, trainer.val_check_interval: null}
cells:
  plain: {model: score, stages.pretrain.skip: true}
  star: # Without the switches and the data that the others lack.
    model: star
    model.muon: false
    model.marks: false
    model.pointer_cues: false
    model.state_noise: 0
    model.sst_weight: 0
    stages.finetune.data.goals: false
  editsql: {model: editsql}
  igsql: {model: igsql}
  istsql: {model: istsql}
  r2sql: {model: r2sql}
  hiesql: {model: hiesql}
  grappa: {model: grappa}
  score: {model: score}
  delta: {model: delta}
  gazp: {model: gazp}
  t5: {model: t5, data.goals: false, model.greedy_first: false}
  picard: {model: picard, data.goals: false}
presets:
  small:
    cells:
      plain: {stages.finetune.trainer.max_steps: 1950}
      star: {model.lr: 8.0e-4, stages.pretrain.trainer.max_steps: 430, stages.finetune.trainer.max_steps: 1450}
  tiny:
    settings: {data: sample}
