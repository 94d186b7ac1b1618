"""Tables, numbers and dates as people write them, and users' files. Nothing here needs torch."""
