extends: tiny
model: {width: 48, marks: true, beam: 2, lr: 2.0e-2}
