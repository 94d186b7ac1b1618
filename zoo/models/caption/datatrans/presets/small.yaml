extends: transformer-small
