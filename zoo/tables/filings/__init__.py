"""Reports that are laid out for the eye: HTML, and PDF with a text layer."""
