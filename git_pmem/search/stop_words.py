"""English words that say nothing of a topic. Other languages are in `grammar`."""

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being both but by
    can could d did didn do does doesn doing don each for from had has have he her here his how i
    if in into is isn it its just let lets ll m may me might more most must my no nor not now of
    off ok okay on once only or other our out over own please re s same shall she should so some
    such t than thank thanks that the their them then there these they this those through to too
    under until up us ve very via was we were what when where which while who why will with would
    yes you your
    """.split()
)

# Verbs that take their meaning from another word: the light verbs, and those of a phase or an
# attempt. They can be searched for, but alone they recall nothing.
LIGHT_VERBS = """
    come get give go make put take
    begin cease continue finish keep proceed repeat resume start stop
    attempt try
"""

# What any failure's output says. Alone, these match no symptom.
FAILURE_WORDS = """
    assertion call cannot code command denied directory error exception exit expected failed failure
    file find found last line module permission recent run status test traceback type undefined
    typeerror value valueerror 错误 失败
"""
