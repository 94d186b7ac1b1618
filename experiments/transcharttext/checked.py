"""What the length settings do to the checked captions of a trained `best`, on a sample of Chart2Text's dev split.

Run `python -m experiments.transcharttext.checked RUN` in the checkout. It prints one JSON object.
"""

from experiments.transcharttext.search import report

CHANGES = ({}, {"stop_penalty": 2.0}, {"length_penalty": 2.0}, {"length_penalty": 0.0})

if __name__ == "__main__":
    report("experiments.transcharttext.checked", [{"checked": True} | changes for changes in CHANGES])
