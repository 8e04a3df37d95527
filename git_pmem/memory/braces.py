"""Braces in a path, as in `src/*.{ts,tsx}`."""

from functools import lru_cache
from itertools import pairwise

MAX_ALTERNATIVES = 256


@lru_cache(1024)
def alternatives(pattern: str) -> tuple[str, ...]:
    """Expand the braces of a pattern. One with no choice, or with too many, stays as it is."""
    done: list[str] = []
    waiting = [pattern]
    while waiting:
        each = waiting.pop()
        if marks := _first_choice(each):
            before, after = each[: marks[0]], each[marks[-1] + 1 :]
            options = [each[start + 1 : end].strip() for start, end in pairwise(marks)]
            waiting += [before + option + after for option in reversed(options)]
        else:
            done.append(each)
        if len(done) + len(waiting) > MAX_ALTERNATIVES:
            return (pattern,)
    return tuple(dict.fromkeys(done))


def choice_start(pattern: str) -> int | None:
    """Where its first choice opens. Braces with no comma, as in `{{name}}`, are part of a name."""
    marks = _first_choice(pattern)
    return marks[0] if marks else None


def _first_choice(pattern: str) -> list[int]:
    """The places of its opening brace, its own commas and its closing brace."""
    if "{" not in pattern:
        return []
    unclosed: list[list[int]] = []
    choices = []
    for place, character in enumerate(pattern):
        if character == "{":
            unclosed.append([place])
        elif character == "," and unclosed:
            unclosed[-1].append(place)
        elif character == "}" and unclosed:
            marks = unclosed.pop()
            if len(marks) > 1:
                choices.append([*marks, place])
    return min(choices, default=[])
