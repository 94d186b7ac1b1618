"""The words that a caption may use without its chart having them, and what each of them claims."""

from zoo.text.words import stem


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


RISING = _words("""
    increase increased increases increasing growth grow grew grown grows growing rise rose risen rises rising up
    climb climbed climbs climbing gain gained gains jump jumped surged soared expanded upward upwards improved
    recovered doubled tripled
""")
FALLING = _words("""
    decrease decreased decreases decreasing decline declined declines declining fall fell fallen falls falling down
    drop dropped drops dropping shrank shrunk dip dipped slipped slid sank plunged reduction downward halved
""")
MORE = _words("""
    more higher greater larger bigger above ahead exceeded exceeds outnumbered surpassed beat longer taller warmer
    dearer busier
""")
LESS = _words("less lower fewer smaller below behind trailed trails shorter cheaper colder")
HIGHEST = _words("""
    highest largest biggest greatest most top topped tops leading leader led leads lead maximum longest tallest
    busiest dearest costliest warmest wettest
""")
LOWEST = _words("lowest smallest least fewest minimum bottom cheapest shortest coldest driest")
PEAKS = _words("peak peaked peaks peaking high")
TROUGHS = _words("low bottomed trough")
ALWAYS = _words("steadily steady consistently continuously constantly every throughout always")
LEVEL = _words("unchanged flat remained stayed")
WAVERING = _words("fluctuated fluctuating fluctuates")
TAKING_A_BASE = _words("above ahead below behind exceeded exceeds outnumbered surpassed beat trailed trails led")
"""What follows one of these is compared with."""
FACTORS = {"doubled": 2, "tripled": 3, "halved": 0.5}
LOSING = _words("loss lost deficit")
OPTIONAL = _words("""
    leading top most major selected annual annually yearly quarterly monthly worldwide global world survey forecast
    projection projections market industry year years season fy largest biggest ranking historical history
""")
"""The words of a title that a caption may leave out without changing its subject."""
GAPS = _words("gap difference margin change changed spread")
RANKED = _words("ranked ranks rank place placed came comes")
HEDGES = _words("about around approximately roughly some nearly almost just only an a estimated close slightly")
LATEST = _words("recent recently latest")
SHOWING = _words("""
    ranks shows show shown depicts presents displays illustrates represents gives provides compares covers tracks
    follows lists summarizes indicates outlines contains charts reveals showed cover span spans describe describes
    relate relates refer refers concern concerns runs begins reports
""")
FORECASTS = _words("""
    forecast forecasts forecasted projected projection projections expected predicted will anticipated projects
""")

PLAIN = _words("""
    a an the this that these those it its their they there which who where when with within of in on at by for from
    to into as and or but while whereas both each all also then than over under between during through until till
    since among amongst across per via up down out was were is are be been being has had have having 's s not no
    statistic statistics graph chart table timeline data information overview figure figures number numbers amount
    amounts value values level levels point points size total totaled totalled totaling overall period periods time
    span here given respective respectively corresponding measured considered consideration reported presented
    displayed observed covered selected listed amounted amounting stood stands stand reached reaching reaches reach
    came comes come recorded registered posted saw hit ended ends ending end started starts start began beginning
    opened closed finished remained accounted accounting accounts account made make makes making generated held took
    went compared comparison contrast versus vs. against followed following next second last first previous
    preceding prior earlier later before after same one other others another development trend evolution sorted
    broken ranking ranked ranks rank place placed category categories entries series group groups item items range
    ranged ranges ranging respect regarding terms based further again still alone now valued worth estimated
    estimate estimates minus negative meanwhile list breakdown readings volume totals back ones way kept starting
    begin use used paid pay spend spent scored found welcomed handled brought supplied contributed accessed
    accessing operating holding seen attracted received gathered produced earned stayed latest successive current
    present lie lies , . ; : ( ) - \u201c \u201d `` '' " ' % $ £ € / &
""")
"""They state nothing about the world."""

TELLING = _words("""
    worldwide global globally world international national nationwide domestic foreign abroad local regional urban
    rural adult adults children teenagers youth young elderly men women male female aged capita household real net
    gross daily weekly monthly quarterly annual annually yearly fiscal decade decades century today currently
    all-time ever history historic record average median half third quarter twice times double triple fifth majority
    minority survey surveyed surveys poll respondents study report census source sources research researchers
    published official defined definition means meaning denotes refers indicator known called includes include
    including excluding because caused causes thanks driven result resulted likely should could would may might can
    dollars euros pounds yen yuan rupees tons tonnes kilograms barrels hours minutes days percent percentage
    thousands millions billions hundreds stable constant similar equal equally significantly sharply dramatically
    best worst fastest slowest steepest oldest youngest poorest richest better worse faster slower lost won not no
    without according due full-time part-time miles acre acres kilometres kilometers litres liters gallons killed
    died
""")
"""Each adds a scope, a time, a source, a definition, a cause, a unit or a claim that is not tested."""

_IMPLIED = {
    "u.s. us usa american americans america united+states": "u.s. us usa united states american americans",
    "uk u.k. britain british united+kingdom": "uk united kingdom british britain",
    "global worldwide world globally": "global worldwide world globally",
    "eu european+union": "eu european union",
    "$ usd": "dollars",
    "usd": "u.s.",
    "£ gbp": "british pounds gbp",
    "€ eur": "euros",
    "% percent percentage share": "percent percentage share proportion",
    "survey respondents poll": "survey surveyed results respondents stated said found conducted answered responded",
    "population inhabitants residents": "people inhabitants residents lived living live population",
    "employees employment workforce staff workers": "people employed employees workers staff",
    "users visitors individuals persons passengers members customers": "people",
    "revenue revenues sales income profit employees assets": "company",
    "franchise nfl nba mlb nhl": "franchise team",
    "mlb": "baseball",
    "age aged": "years aged old older younger over under",
    "gender sex": "men women male female",
    "female women": "female females women",
    "male men": "male males men",
    "fy fiscal financial": "fiscal financial year",
    "sales sold": "sales sold sell",
    "spending expenditure expenditures": "spent spending expenditure",
    "price prices cost costs": "price cost",
    "production produced": "produced production",
    "quarter quarterly": "quarter quarterly",
    "month monthly": "month monthly",
    "year annual yearly": "year years annual annually yearly",
    "distribution": "share fell category",
    "rate": "average",
}
IMPLIED = {
    tuple(map(stem, cue.split("+"))): frozenset(map(stem, words.split()))
    for cues, words in _IMPLIED.items()
    for cue in cues.split()
}
"""For some words of a chart, the others that say the same."""

MOVES = RISING | FALLING | LEVEL | WAVERING
EXTREMES = HIGHEST | LOWEST | PEAKS | TROUGHS
KNOWN = PLAIN | MOVES | EXTREMES | MORE | LESS | ALWAYS | GAPS | HEDGES | LATEST | SHOWING
