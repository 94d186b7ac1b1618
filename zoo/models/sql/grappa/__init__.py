"""GraPPa: grammar-augmented pretraining for table semantic parsing (Yu et al., 2021)."""
