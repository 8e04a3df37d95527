"""The query for a prompt. The dictionary is opened only if the memory has another language."""

from collections import Counter
from collections.abc import Sequence

from git_pmem.words.language import EITHER, chinese_script, han_in, script_of
from git_pmem.words.ranking import MAX_QUERY_CHARS, Part, WeightedTerms, weighted_terms


def query_for(prompt: str, parts: Sequence[Part]) -> WeightedTerms:
    prompt = prompt[:MAX_QUERY_CHARS]
    query, han = weighted_terms(prompt), han_in(prompt)
    scripts, total = Counter[str](), 0
    for postings, skipped in parts:
        for row, script in postings.chinese.items():
            if row not in skipped:
                scripts[script] += 1
        total += len(postings.lengths) - len(skipped) if han else 0

    wants_chinese = bool(scripts) and not chinese_script(prompt)
    wants_other = bool(han) and (scripts.total() < total or _has_other_script(scripts, han))
    if not wants_chinese and not wants_other:
        return query
    from git_pmem.store.dictionary import Dictionary
    from git_pmem.words import cedict, senses

    if wants_other:
        share = scripts.total() / total
        query = senses.from_chinese(query, prompt, share, Dictionary(cedict.by_chinese).look_up)
    if wants_chinese:
        query = senses.from_english(query, scripts, Dictionary(cedict.by_english).look_up)
    return query


def _has_other_script(scripts: Counter[str], han: str) -> bool:
    own = script_of(han)
    return own != EITHER and bool(scripts.keys() - {own, EITHER})
