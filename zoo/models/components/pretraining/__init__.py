"""Objectives for the continued pretraining of an encoder, and the weights that balance them."""
