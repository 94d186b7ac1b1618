extends: small # The edit decoder's.
model: {context_width: 160}
