"""SCoRe: pretraining for context representation in conversational semantic parsing (Yu et al., 2021)."""
