"""Words, sentences, numbers and dates as people write them. Nothing here needs torch."""
