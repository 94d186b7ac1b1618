"""Beam search: over tensors, and over symbolic states."""
