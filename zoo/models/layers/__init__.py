"""Parts of networks that belong to no single paper."""
