extends: small # The edit decoder's.
model: {heads: 4}
