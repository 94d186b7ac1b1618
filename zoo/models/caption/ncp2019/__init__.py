"""NCP2019: neural content planning."""
