"""What several papers share. Nothing here imports a paper."""
