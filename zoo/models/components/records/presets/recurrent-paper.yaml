# TransChartText's paper gives no settings for its baselines.
extends: paper
model: {dropout: 0.3, smoothing: 0.0, beam: 5, lr: 1.0e-3, warmup: 0.01}
