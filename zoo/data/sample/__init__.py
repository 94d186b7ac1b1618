"""Small data sets written for this project and shipped in the package."""
