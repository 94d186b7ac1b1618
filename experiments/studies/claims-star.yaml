# Whether SST and UDT beat masked words alone, and no pretraining. Each encoder is pretrained once, for all seeds.
# As in the authors' code, masked words come with a loss on which schema items the query uses.
# Pretraining sees the queries of all of SParC's training set, so a gain on a tenth is partly that of these labels.
# Of `small`'s shortcuts, the schema sample, frozen embeddings, one view and BERT's form of masking remain.
# The recorded result is that of:
# zoo study experiments/studies/claims-star.yaml --seeds 0 1 2
model: star
seeds: [0, 1, 2]
scores: [question_match, interaction_match, execution]
settings:
  model: {marks: false, type_words: true, pointer_cues: false, state_noise: 0, sst_weight: 0}
  stages.finetune.data.goals: false
  stages.pretrain.seed: 0
  trainer.val_check_interval: null
cells:
  star: {}
  mlm: &mlm {stages.pretrain.model.sst: false, stages.pretrain.model.udt: false}
  none: &none {stages.pretrain.skip: true}
  star-tenth: {stages.finetune.data.size: 303}
  mlm-tenth: {<<: *mlm, stages.finetune.data.size: 303}
  none-tenth: {<<: *none, stages.finetune.data.size: 303}
baselines: {none-tenth: star-tenth, mlm-tenth: star-tenth}
presets:
  small:
    settings:
      model: {muon: false, lr: 8.0e-4}
      stages.pretrain.data.synthetic: 40
      stages.pretrain.trainer.max_steps: 2500
      stages.finetune.trainer.max_steps: 700
    cells:
      none-tenth: &shorter {stages.finetune.trainer.max_steps: 350}
      mlm-tenth: *shorter
      star-tenth: *shorter
