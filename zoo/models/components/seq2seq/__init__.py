"""Any Hugging Face text model, and how each task is worded as text for it."""
