extends: tiny # The edit decoder's.
model: {context_width: 48}
