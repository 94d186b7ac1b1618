extends: small # The edit decoder's.
model: {mean_messages: true}
