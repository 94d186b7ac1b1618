"""What the data of all tasks share: readers, downloads, caches and batching."""
