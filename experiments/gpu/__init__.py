"""`make gpu-check`: whether TableZoo works on a GPU, and how fast. docs/gpu.md describes it."""
