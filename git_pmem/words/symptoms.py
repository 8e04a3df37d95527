"""What is kept of an error line, and which entries speak of it.

Nobody reviews a recorded error, so a word stays only if it is plain. A gap too many costs little,
since a symptom is matched by its words.
"""

import errno
import heapq
import re
from collections.abc import Iterable, Sequence, Set
from itertools import pairwise

from git_pmem.rules.credentials import redact
from git_pmem.words.output import PLACE
from git_pmem.words.ranking import Position, Ranking
from git_pmem.words.terms import FAILURE_WORDS, STOP_WORDS, WHOLE, telling_terms, terms

_QUOTED = 0.7  # of a phrase's terms
_CROWD = 10  # the entry in this place shows what a line scores by chance
_FOR_A_TRAP = 1.3  # a lesson about the error, against an entry that shares its nouns

_GAP = "…"
_MAX_CHARS = 200

_QUOTED_VALUE = r"""(?P<quote>\\?["'`])(?:\\.|.)*?(?:(?P=quote)(?!\w)|$)|[“「‘][^”」’]*.?"""
_VALUE = rf"(?:{_QUOTED_VALUE}|\[[^\]]*\]?|\{{[^}}]*\}}?|[^\s，。；])+"
# In a sentence, only its meaning shows that a word is a label.
_SECRET_NOUN = (
    r"(?i:pass(?:word|wd|phrase|code)?|pwd?|secret|token|key|credentials?|cookie|auth\w*"
    r"|bearer|basic|identified by|signature|(?<![a-z])(?:pin|otp))"
    r"|密码|口令|密钥|秘钥|令牌|凭[证据]|验证码|パスワード|トークン|シークレット|キー"
)
# Each is a label and what joins it to its value.
_LABELS = (
    r"""[\w"'\]] ?(?:=>|:=|[=＝]+) ?""",  # name=value
    r"""\w\\?["']: ?(?=\\?["'\[{\d])""",  # "name": "value"
    r"(?<![\w-])--?[A-Za-z][\w-]* +(?!-)",  # --name value
    r"(?<![\w-])-[A-Za-z](?=[^\s=,.:;'\"`)])",  # -nvalue
    r"<[A-Za-z][\w:.-]*>(?=\S)",  # <name>value
    r"://[^\s/:@]*:(?=\S*@)",  # ://name:value@
    rf"(?:{_SECRET_NOUN}):+(?=[^\s:])",
    rf"(?:{_SECRET_NOUN}) (?:for|of) (?:\S+ ){{1,3}}?(?:is|was) ",  # password for name is value
)
_IN_A_SENTENCE = (
    rf"""(?:{_SECRET_NOUN})(?:\\?["'\]]?(?: (?:is|was|of))? |[是为]|(?=["'(\[“「])"""
    r"|::+ |(?<=[^\x00-\x7f])(?=[!-9;-~]))\s*"
)
_ASSIGNED = rf"(?:{_SECRET_NOUN}) ?[=＝]+ ?(?!>)"
_PASSWORD = r"(?i:pass(?:word|wd|phrase|code))|密码|口令|パスワード"
_BEFORE_A_SECRET = (
    rf"(?P<noun>{_SECRET_NOUN})(?P<joint>[\"'`*]*"
    r"(?:\s{0,40}(?:[=＝:：是为はを]+|[改换设]置?[成为])\s{0,40}"
    r"|(?:\s(?:for|of)(?:\s\S+){1,3}?)?\s+(?:is|was):?\s+|\s+(?:to\s+)?))"
    r"""(?=(?P<value>"[^"\n]{1,80}"|'[^'\n]{1,80}'|[!-~]+))"""
)
_IN_A_COMMAND = r"((?<!\S)(?:-u|--user)[ =]?[^\s:]+:|\b(?:mysql|mariadb).{0,200}?\s-p)\S+"
_COLON = r"(?::(?![:/])(?<!::)|：)\s*"
# What stands before a colon and a message: a kind of error, or the program that speaks.
_HEADING = (
    r"(?:(?i:error|err!?|exception|fatal|panic|fail(?:ed|ure)?|warning|critical|caused by)"
    r"(?: ?\[[\w-]+\]| [A-Z]*\d+)?|错误|失败|异常|エラー|失敗|오류|[Оо]шибка)$"
    rf"|\b(?:{'|'.join(errno.errorcode.values())})$|^(?:[a-z][\w.+-]*|\./\S+)$"
)
_OF_A_MESSAGE = STOP_WORDS | {
    *FAILURE_WORDS.split(),
    *"connection fatal invalid missing refused rejected unable unexpected unknown".split(),
}
_CHINESE_MESSAGE = ("无法", "找不到", "不", "没有", "未", "错误", "失败")

# Digits are plain in an error's code, a version or a short number, and at the end of a name.
_CODE = r"[A-Z]{1,4}\d{3,5}|v?\d{1,5}(?:m?s)?|[A-Za-z]\d{1,3}"
_NAME = r"([A-Za-z]+)\d{0,2}"
_SYLLABLES = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
_SHORT_WORD, _LONG_WORD = 5, 16
# The letters that commonly follow each letter, in English and in the names of programs.
_FOLLOWERS = dict(
    each.split(":")
    for each in """
    a:bcdfgiklmnprstuvwxy b:aceijlorsuy c:acehiklmorstuy d:abdegilorsuy e:abcdefgiklmnopqrstuvwxy
    f:aefilorstuy g:aeghilnorsu h:aeiortu i:abcdefglmnoprstvxz j:aeosu k:aeilsuw l:acdeilopstuvy
    m:abdeilmopsuy n:acdefgiklnopstuvy o:abcdefgiklmnoprstuvwxy p:adehiloprstuy q:lu
    r:acdefgiklmnoprstuvwy s:acefhiklmnopqstuwy t:acdefhilmoprstuwy u:abcdefgilmnoprst v:aeio
    w:aehinors x:ceipt y:aceimnpst z:aei
    """.split()
)


def quoting(phrases: Iterable[tuple[Position, list[str]]], lines: Sequence[str]) -> set[Position]:
    """The entries with a phrase that one line says, or two adjacent ones."""
    line_terms = [set(terms(line)) for line in dict.fromkeys(lines)]
    windows = [one | following for one, following in pairwise([*line_terms, set()])]
    everywhere, usual = set[str]().union(*line_terms), set(terms(FAILURE_WORDS))
    asserting = set(terms("assert AssertionError")) - set(terms("error"))

    def is_said(words: list[str], said: set[str]) -> bool:
        shared = said.intersection(words)
        if asserting.intersection(words):  # all assertions fail in the same words
            own = set(words) - usual - asserting
            if not own or len(own & said) < _QUOTED * len(own):
                return False
        return len(shared) >= max(2, _QUOTED * len(words)) and bool(shared - usual)

    quoted = set()
    for position, words in phrases:
        if is_said(words, everywhere) and any(is_said(words, window) for window in windows):
            quoted.add(position)
    return quoted


def is_recognisable(symptom: str) -> bool:
    """Whether an entry with this symptom would be found by it."""
    return states(symptom, symptom)


def states(text: str, error: str) -> bool:
    """Whether the text says the error, and does not merely share some of its words."""
    return bool(quoting([(0, telling_terms(error))], [text]))


def error_scores(ranking: Ranking, traps: Set[Position]) -> dict[Position, float]:
    """How far the entries stand out from the rest, when ranked against one error line.

    Error messages are made of common words, so in a large memory many entries match any of them.
    """
    best = heapq.nlargest(_CROWD, ranking.scores, key=ranking.scores.__getitem__)
    chance = ranking.scores[best[-1]] if len(best) == _CROWD else 0
    usual, scores = set(terms(FAILURE_WORDS)), {}
    for position in best:
        matched = {term for term in ranking.terms_at(position) if not term.startswith(WHOLE)}
        if len(matched) > 1 and matched - usual:
            weight = _FOR_A_TRAP if position in traps else 1
            scores[position] = weight * ranking.scores[position] - chance
    return scores


def as_symptom(line: str) -> str:
    """The line with a gap for each place, each labelled value and each word that is not plain."""
    line = " ".join(redact(line).replace("[redacted]", _GAP).split())
    if len(line) > _MAX_CHARS:  # half a word would match nothing
        line = re.sub(r"[!-~]+$", "", line[:_MAX_CHARS]).rstrip()
    # Until nothing changes, so that a stored symptom can be passed through here again.
    while (masked := _with_gaps(line)) != line:
        line = masked
    return line


def without_secrets(text: str) -> str:
    """Prose without its credentials, and without the values that it calls a password or a key.

    A person reviews it, so unlike a symptom it keeps all its other words.
    """
    text, kept, position = re.sub(_IN_A_COMMAND, r"\1[redacted]", redact(text)), "", 0
    for found in re.finditer(_BEFORE_A_SECRET, text):
        value, joint = found["value"], found["joint"].strip().removesuffix("to")
        if found.start() < position or value.startswith("[redacted]"):
            continue
        signs = [re.fullmatch(_PASSWORD, found["noun"]), joint, re.search(r"\d", value)]
        if sum(map(bool, signs)) > 1 or re.search("[=＝]", joint) or not _is_plain(value):
            kept += text[position : found.end()] + "[redacted]"
            position = found.end("value")
    return kept + text[position:]


def _with_gaps(line: str) -> str:
    line = _without_values(line, _ASSIGNED)
    for label in _LABELS:
        line = re.sub(f"(?P<label>{label})(?:{_VALUE})", rf"\g<label>{_GAP}", line)
    line = re.sub(PLACE, _GAP, line)
    line = _without_values(line, _COLON)
    line = _without_values(line, _IN_A_SENTENCE)
    return re.sub(r"[!-~]+", lambda word: word[0] if _is_plain(word[0]) else _GAP, line)


def _without_values(line: str, joint: str) -> str:
    """Leave out what follows each `joint`, unless that is a message."""
    kept, position = "", 0
    for found in re.finditer(joint, line):
        if found.start() < position:
            continue
        before, rest = line[: found.start()], line[found.end() :]
        if joint != _COLON:
            length = _value_length(rest, is_certain=joint == _ASSIGNED)
        elif re.search(rf"(?:{_SECRET_NOUN})\W*$", before):
            length = _value_length(rest, is_certain=True)
        elif re.search(_HEADING, before) or not re.search(r"[^\W\d][^\s:]*\s*$", before):
            length = 0
        else:
            length = _value_length(rest)
        if length:
            kept += line[position : found.end()] + _GAP
            position = found.end() + length
    return kept + line[position:]


def _value_length(text: str, *, is_certain: bool = False) -> int:
    """How much of the text's start is a value, which may have several words."""
    end = 0
    for found in re.finditer(_VALUE, text):
        word = found[0]
        if word.startswith(_GAP) and not end:  # it is gone already
            break
        is_message = word.lower().partition("'")[0].rstrip(".,:;") in _OF_A_MESSAGE
        is_message |= word.startswith(_CHINESE_MESSAGE)
        if is_message and (end or not is_certain):
            break
        if word.endswith(":"):  # another label
            return end or found.end() - 1
        end = found.end()
        if word[-1] in ",;\"'`" or text[end : end + 1] in "，。；":
            break
    return end


def _is_plain(word: str) -> bool:
    """Whether it is made of words, names and short numbers, joined as in a name or a path."""
    parts = re.findall(r"[A-Za-z\d]+", word)
    if re.search(r"\w[!#$%&*+?@^|~\\]+\w", word):
        return False
    names = [re.fullmatch(_NAME, part) for part in parts if not re.fullmatch(_CODE, part)]
    if not all(names) or sum(map(str.isdigit, word)) > 8:
        return False
    # Random letters change case often, and come in pairs that words lack.
    syllables: list[str] = []
    for name in names:
        if name:
            syllables += re.findall(_SYLLABLES, name[1])
    letters = sum(map(len, syllables))
    if letters <= _SHORT_WORD and len(syllables) == len(names):
        return True
    if max(map(len, syllables)) > _LONG_WORD or letters < 3 * (2 * len(syllables) - len(names)) / 2:
        return False
    pairs: list[tuple[str, str]] = []
    for syllable in syllables:
        pairs += pairwise(syllable.lower())
    odd = sum(second not in _FOLLOWERS[first] for first, second in pairs)
    return odd <= 1 + (len(pairs) // 12 if len(names) > 1 else 0)
