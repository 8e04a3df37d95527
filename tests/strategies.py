"""Random memories for property tests."""

import datetime

from hypothesis import strategies as st

from git_pmem.entry.collection import Core
from git_pmem.entry.entry import KINDS, STATUSES, Entry, canonical_detail
from git_pmem.entry.layout import FILES

TODAY = "2026-06-30"

ids = st.text("abcXY-记忆7", min_size=1, max_size=4)
dates = st.dates(datetime.date(2026, 5, 1), datetime.date(2026, 6, 30)).map(str)
sentences = st.text("ab 中文🙂`*[]:#<>-", min_size=1, max_size=40).map(str.strip).filter(bool)
details = st.one_of(
    sentences, sentences.map("path: {}".format), sentences.map("tried: {}".format)
).map(canonical_detail)
entries = st.builds(
    Entry,
    ids,
    dates,
    st.sampled_from(STATUSES),
    st.sampled_from(KINDS),
    sentences,
    st.lists(details, max_size=5, unique=True).map(tuple),
)
entry_lists = st.lists(entries, max_size=15, unique_by=lambda entry: entry.id)
prose = st.sampled_from(
    ["", "", "\n", "\n# Title\n\n", "\nA paragraph.\n\n", "- a bullet\n", "```\n- code\n```\n"]
)

_FRAGMENTS = [
    *("- 2026-01-05 ", "[id=a] ", "[status=active] ", "[kind=bug]", ": ", "：", "text", "\\["),
    *("- 2026-01-05 [id=b] [status=done] [kind=task]: Whole", "  - ", "\t* ", "1. ", "# ", "> "),
    *("\n", "\n", "\r\n", "\r", "```", "~~~", "<!--", "-->", "<<<<<<< ", ">>>>>>> ", "\ufeff"),
]
markdown = st.lists(st.sampled_from(_FRAGMENTS) | st.text(max_size=3), max_size=40).map("".join)


@st.composite
def memories(draw):
    texts = dict.fromkeys(FILES, "")
    for entry in draw(entry_lists):
        texts[draw(st.sampled_from(FILES))] += draw(prose) + entry.text
    newline, bom = draw(st.sampled_from(["\n", "\r\n"])), draw(st.sampled_from(["", "\ufeff"]))
    return Core.parse({name: bom + text.replace("\n", newline) for name, text in texts.items()})
