"""Sentences that put a chart's digest into words. The first of each list is kept for the plain caption."""

from collections.abc import Iterable
from random import Random
from string import Formatter

from zoo.captions.digest import Digest, Shape
from zoo.captions.prose import tokenize

Frames = tuple[str, ...]

INTRO: Frames = (
    *("The table shows {subject} .", "The table shows {untitled} .", "The table {title} shows the following ."),
    *(f"{opening} {{{name}}} ." for name in ("subject", "untitled") for opening in (
        "This chart shows", "The chart shows", "The graph presents", "This chart covers",
    )),
    "This chart shows the figures for {title} .",
    "The chart gives the data on {title} .",
)  # fmt: skip
PLAIN_INTROS = 3
USUAL_INTRO: Frames = (
    INTRO[0],
    *(f"This statistic shows {what} ." for what in ("{subject}", "{untitled}", "the figures for {title}")),
)
"""As most of the benchmark's captions open. No other frame does, so that its brevity stays with this opening."""
LATEST: Frames = (
    "The latest figure is {latest} .",
    "In {latest_in} , the {measure} stood at {latest_amount} .",
    "On {latest_on} , the {measure} stood at {latest_amount} .",
    "The {measure} amounted to {latest} .",
    "The {measure} stood at {latest} , {step_up} {previous} .",
    "The figure stood at {latest} , {step_up} {previous} .",
    "In {latest_in} , the figure came to {latest_amount} , the {standing} of the period .",
    "The {measure} reached {latest} , the {standing} in the period shown .",
    "The most recent figure is {latest} .",
)
CHANGE: Frames = (
    "From {first_name} to {latest_name} it {change_rose} by {change} .",
    "Between {first_name} and {latest_name} , the figure {change_increased} by {change} .",
    "From {first_name} to {latest_name} , it {change_grew} by {change} .",
    "Overall , it {change_rose} from {first} to {latest} .",
    "It {change_increased} from {first} to {latest} , {change_rise} of {change} .",
    "That is {change} {change_higher} in {first_in} .",
    "Compared with {first_name} , this is {change_increase} of {change} .",
    "The figure was {change_level} between {first_name} and {latest_name} .",
)
EXTREMES: Frames = (
    "The highest was {peak} .",
    "It peaked at {peak} .",
    "The highest value was {peak} , and the lowest {low} .",
    "It reached a high of {peak} , and a low of {low} .",
    "The peak of the period was {peak} .",
    "The lowest value was {low} .",
    "It hit a low of {low} .",
)
LEADER: Frames = (
    "For {latest_name} the highest was {leader} .",
    "In {latest_in} , {leader_name} led with {leader_amount} , while {trailer_name} came last with {trailer_amount} .",
    "In {latest_in} , {leader} ranked first , while {trailer} ranked last .",
    "In {latest_in} , {leader_name} had the largest amount , at {leader_amount} .",
    "On {latest_on} , {leader_name} led with {leader_amount} .",
)
SERIES: Frames = (
    "{series} went from {first} to {latest} .",
    "The figure for {series} {change_rose} from {first} to {latest} .",
    "Between {first_name} and {latest_name} , the figure for {series} {change_increased} by {change} .",
    "From {first_name} to {latest_name} , {series} {change_grew} by {change} .",
)
MOVER: Frames = (
    "{mover} {mover_change_rose} from {mover_first} to {mover_latest} .",
    "The figure for {mover} {mover_change_increased} from {mover_first} to {mover_latest} .",
    "Meanwhile , {mover} {mover_change_rose} from {mover_first} to {mover_latest} .",
)
TOP: Frames = (
    "The highest is {top} .",
    "{top_name} ranked first with {top_amount} , followed by {second} .",
    "{top_name} had the highest figure , at {top_amount} .",
    "The highest value is that of {top} , followed by {second} .",
    "{top} is at the top , ahead of {second} .",
    "{top_name} led with {top_amount} .",
    "The highest value is that of {equal} .",
    "The figure for {only_name} is {only_amount} .",
)
BOTTOM: Frames = (
    "The lowest is {bottom} .",
    "{bottom_name} came last with {bottom_amount} .",
    "The lowest value shown is that of {bottom} .",
    "{bottom_name} had the lowest figure , at {bottom_amount} .",
    "At the bottom is {bottom} .",
)
TOP_OF_SERIES: Frames = (
    "For {series} the highest is {top} .",
    "For {series} , {top_name} had the highest figure , at {top_amount} , while {bottom} had the lowest .",
    "For {series} , {top} ranked first , while {bottom} ranked last .",
    "For {series} , the highest value is that of {top} .",
    "For {series} , the highest value is that of {equal} .",
    "For {series} , the figure is {only_amount} for {only_name} .",
)
OTHER_TOP: Frames = (
    "For {other_series} the highest is {other_top} .",
    "For {other_series} , {other_top} ranked first .",
    "For {other_series} , {other_top_name} had the highest figure , at {other_top_amount} .",
)
ALWAYS_AHEAD: Frames = ("{leader_name} led throughout .", "{leader_name} led in every category .")
TOP_IN_TIME: Frames = (
    "In {series} the highest is {top} .",
    "In {series} , {top_name} ranked first with {top_amount} , while {bottom} came last .",
    "In {series} , {top_name} had the highest figure , at {top_amount} .",
    "In {series} , {top} led , followed by {second} .",
    "In {series} , the highest value is that of {equal} .",
    "In {series} , the figure is {only_amount} for {only_name} .",
)
TOP_CHANGE: Frames = (
    "From {other_series} to {series} {top_name} {change_rose} by {change} .",
    "Between {other_series} and {series} , the figure for {top_name} {change_increased} by {change} .",
    "From {other_series} to {series} , {top_name} {change_grew} by {change} .",
)

PLANS: dict[Shape, tuple[Frames, ...]] = {
    "time": (LATEST, CHANGE, EXTREMES),
    "times": (LEADER, SERIES, MOVER),
    "ranking": (TOP, BOTTOM),
    "rankings": (TOP_OF_SERIES, OTHER_TOP, ALWAYS_AHEAD),
    "rankings in time": (TOP_IN_TIME, TOP_CHANGE),
    "words": (),
}
"""What a caption says after its introduction, the most important first."""


def worded(digest: Digest, frames: Iterable[str]) -> list[list[str]]:
    """The frames that a chart can fill, each as its words and phrases."""
    parsed = ([*Formatter().parse(frame)] for frame in frames)
    return [
        [piece for text, name, *_ in parts for piece in (*text.split(), *([digest.phrases[name].text] if name else ()))]
        for parts in parsed
        if all(name in digest.phrases for _, name, *_ in parts if name)
    ]


def varied(digest: Digest, frames: Frames, rng: Random) -> list[list[str]]:
    """All but the plain wordings, in a random order. Those that say more tend to come first."""
    sentences = worded(digest, frames[PLAIN_INTROS if frames is INTRO else 1 :])
    return sorted(
        sentences, key=lambda pieces: -len(tokenize(" ".join(pieces))) * (frames is EXTREMES) - 4 * rng.random()
    )


def plain_caption(digest: Digest) -> list[str]:
    """The main facts, for a chart of which a model says nothing true."""
    sentences = (worded(digest, frames)[:1] for frames in (INTRO, *PLANS[digest.shape]))
    pieces = [piece for found in sentences for sentence in found for piece in sentence]
    size = "one row" if (count := len(digest.sheet.rows)) == 1 else f"{count:,} rows"
    return pieces or ["The table has", size, "."]
