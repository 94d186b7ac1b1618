"""How long T5's captions should be, on the dev charts on which TransChartText's search was measured.

Run `python -m experiments.t5.length RUN` in the checkout. It prints one JSON object.
"""

from experiments.transcharttext.search import report

PENALTIES = ((0.0, 1.0), (2.0, 1.0), (4.0, 1.0), (6.0, 1.0), (0.0, 2.0), (2.0, 2.0))

if __name__ == "__main__":
    report("experiments.t5.length", [{"stop_penalty": stop, "length_penalty": power} for stop, power in PENALTIES])
