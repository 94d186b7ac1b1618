"""R2SQL: relations between words and schema that fade with age, and a reranker (Hui et al., 2021)."""
