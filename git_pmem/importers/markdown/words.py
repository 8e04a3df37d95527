"""What the words of a note say of it: the role of a label, an order, a status."""

import re
from contextlib import suppress
from functools import lru_cache

from git_pmem.entry.head import DATE_PATTERN, iso_date

DECISION, FIX, RULE, SUMMARY, ADVICE = "decision", "fix", "rule", "summary", "advice"
ANSWERS = (DECISION, FIX, RULE, ADVICE)
METADATA = ("status", "date", "people", "links", "path", "tag", "metadata")
_ROLES = {
    DECISION: "decision(?: outcome| made)?|decided|proposal|chosen \\w+|决定|决策|結論|结论|決策"
    "|決定(?:事項|内容)?|决策(?:内容|结果)|décision|entscheidung|decisi[oó]n|decisão|решение",
    FIX: "(?:the |final |working |correct )?(?:fix(?:es)?|solutions?|resolution)"
    "(?: applied)?|correction|解[决決](?:方案|方法|办法|策)?|修[复復](?:方案|方法)?"
    "|修正|対処法?|対応|対策",
    RULE: "(?:the |key )?(?:rule|lesson(?: learned)?|learning|takeaway|insight|guidance)"
    "|(?:what to )?do instead|规则|規則|教[训訓]|经验|正确做法|ルール|学び",
    SUMMARY: "summary|tl;dr|摘要|概要|要約",
    ADVICE: "prevention(?: rule)?|workaround|how to (?:apply|avoid)|预防(?:措施)?|再発防止策?",
    "symptom": "symptoms?|error(?: message)?s?|症[状狀]|(?:问题)?[现現]象|报错|事象|エラー",
    "cause": "(?:root )?causes?|根因|根本原因",
    "tried": "what (?:didn['’]t|did not) work|what we tried|tried|(?:failed )?attempts?"
    "|wrong|incorrect|错误做法|试过的方法|試したこと",
    "problem": "(?:the )?(?:problem(?: statement)?|issue|mistake|bug)|what (?:happened|went wrong)"
    "|[问問][题題](?:描述)?|错误|課題|ミス|失敗",
    "why": "why|reason|rationale|context(?: and problem statement)?|background|consequences"
    "|(?:considered )?(?:options|alternatives)(?: considered)?|原因|理由|背景|影[响響]|后果|結果"
    "|コンテキスト|文脈|選択肢|代替案|[备候]选方案|kontext|contexto|contexte|контекст",
    "status": "status|状[态態]|狀態|ステータス|estado|statut|статус",
    "date": "date|logged|created|(?:last )?updated|(?:最后)?更新(?:时间|日期)?|日期|时间"
    "|日付|(?:最終)?更新日|datum|fecha|дата",
    "people": "authors?|deciders?|decision[- ]makers?|作者|作成者|决策者|決定者",
    "links": "references|sources|related(?: \\w+)?|see also|links"
    "|(?:table of )?contents|参考.{0,2}|目次",
    "path": "files?|paths?|文件|路径",
    "tag": "tags?|标签",
    "metadata": "metadata|priority|severity|area|category|id|(?:文档)?版本|优先级|優先度|重要度",
}
# Only a heading that says nothing else tells what its items are.
_KINDS = {
    "constraint": r"(?:(?:hard|core|key|critical|important|project|golden|general|coding) )?"
    r"(?:rules|constraints)"
    r"|.*\b(?:never|always|do not|must(?: not)?|don['’]?ts?|avoid|forbidden)(?: do)?"
    r"|(?:核心|硬性|重要)?(?:规则|约束|ルール|制約)|禁止(?:事[项項])?|不要",
    "task": r"to-?dos?|(?:open )?tasks|backlog|next steps|任务(?:列表|清单)|待办(?:事项)?",
    "bug": r"(?:known|open) (?:issues|bugs)|已知(?:问题|缺陷)|既知の(?:問題|不具合)",
    "decision": r"(?:\w+ )?decisions|decision log|(?:技术|架构|关键)?决策(?:记录)?|決定事項",
}
_OF_RULES = r"\b(?:conventions|guidelines|standards|style)$|(?:规范|约定|規約|ルール)$"
MERE_LABEL = (
    r"(?i)\W*(?:(?:project )?(?:note|misc|memory|decision|task|rule|guide|lesson|learning|bug)s?"
    r"(?: log| learned)?|format|\S+\.md)?\W*"
)
BOX = r"\[([ xX])\] +"
REFERS_BACK = (
    r"(?i)\W*(?:(?:it|they|these|those|that|otherwise|however|then|but|both|also|instead|except"
    r"|exceptions?(?=\W*:)|so|therefore|unless|if so|if not"
    r"|this(?! (?:project|repo\w*|file|document|app\w*|service)))\b"
    r"|例外|因此|所以|否则|但|然后|这样|上述|以上|ただし|そのため|これ|それ|また)"
)
STEPS = r"(?i)\b(?:steps|order|workflow|process|procedure|priorit\w+)\b|步骤|流程|顺序|优先级|手順"
JOINTLY = r"(?i)\b(?:all|any|one of|both|either|only|if|unless)\b|同时|任一|全部|只|仅|場合"
EVERY_TIME = r"(?i)\b(?:before|every|each) (?:\w+ )?(?:commit|push|merg|PR\b|pull|change)|提交前"
# 不要 is "do not" in Chinese, and "unneeded" in Japanese, which has kana.
ORDER_WITHOUT_SPACES = (
    r"禁止|(?:^|[，。：])禁用|[严嚴厳]禁|不得(?!不)|不[许許准]|不允[许許]|[切请請]勿|(?<!が)必[须須]|[务務]必|^(?!.*[ぁ-ヿ]).*不要"
    r"|(?:^|[，。：])(?:不能|[别別](?![名的]))|必ず|[てで]は(?:いけ|なら|なり)|ない(?:こと(?![ぁ-ん])|でください|で。)"
    r"|(?:^|[，。：])(?:不可(?![能用见避])|避免)|[をは]避け[るて]"
    r"|は ?(?:不可|NG)(?![A-Za-z欠能避逆])"
    r"|[をはに][^、。]{0,15}(?<!存在)(?:使わ|書か|含め|入れ|[用更ト加]し)ない[。*]*$"
)
_ORDER = (
    r"(?i)(?:^|[.:;—] )\W*(?:never|always|do not|don['’]t|avoid)\b"
    r"(?!-| \w+(?:[^sua]s|[^e]ed)\b)|\bmust\b"  # `Always returns 0` only describes
)
_IMPERATIVE = (
    r"(?i)(?:^|: )\W*(?:use|prefer|keep|follow|ensure|make sure)\b(?! cases?\b)|\bshould\b"
    r"|优先使用|统一使用|一律|遵循|确保|应[该当]|(?:すること|ください|を使う|を使用する)\W*$"
)
BLANK = r"[^\[\]`]{0,60}[:：]\W*\[[^\[\]]{4,}\]\W*"  # as in `Owner: [your name]`
NOTHING = (
    r"\W*(?:(?:currently )?(?:none|nothing|n/?a|tb[adc]|no (?:known|open|current) \w+"
    r"|no (?:issues|bugs|blockers))(?: (?:yet|at present|currently|so far|for now|at this \w+"
    r"|at the moment|known|\w+ed))*"
    r"|(?:目前)?暂?[无無]|(?:特に|現在|現時点では)?(?:なし|ありません))\W*"
)
RETIRED = (
    r"(?:super[sc]eded|replaced|withdrawn|已?作废|(?:已?被|已由).{0,30}[取替]代|已[取替]代\W*$"
    r"|置き?換え?(?:済|られ))"
)
DEPRECATED = r"(?:deprecated|obsolete|outdated|已?[废廢][弃棄止]|已?弃用|已?过时|廃止|非推奨)"
REJECTED = (
    r"(?:rejected|declined|not (?:accepted|adopted|approved)|已?否决|已?拒绝"
    r"|[未不]予?(?:采[纳用]|通过)|却下|棄却|不採用)"
)
ACCEPTED = (
    r"(?:accepted|adopted|approved|active|agreed|decided|implemented|current|final"
    r"|已?(?:接受|采[纳用]|通过|批准|生效|实[施现]|决定)|承認|採[用択]|決定|確定|有効|実装済)"
)
UNSOLVED = (
    r"(?:open|unresolved|unfixed|investigating|in[ _]progress|pending"
    r"|未(?:解[决決]|修复)|待(?:修|解决|处理)|未対応|未修正|处理中|対応中|調査中)"
)
PROPOSED = r"(?:propos(?:ed|al)|draft|pending|on hold|under \w+|提[议案]|草[案稿]|待[定评]|検討中)"
FINISHED = r"(?:done|fixed|resolved|closed|completed?|已完成|已修复|已解决|完了|解決済)(?![a-z])"

NUMBERED = re.compile(
    r"(?i)\[?(?:[a-z]{1,8}[- ]?|#|决策 ?)\d+(?:-\w+)*\]?(?: *[:：.、—–-]|\] )|adr[- ]?\d"
)
_NAME = re.compile(r"[\[*]*(ADR[- ]?\d+|(?:D|[A-Z]{1,8}-)\d+(?:-\w+)*(?=\**(?:[:：\]]| [—–-]|$)))")
_TIME = r"(?:[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?(?:Z|[AP]M|UTC|[+-]\d\d:?\d\d))?)?"
_DATE = re.compile(rf"[(\[（*]{{0,2}}(?<!\d)({DATE_PATTERN}){_TIME}[)\]）*]{{0,2}}")
_LABELLED = re.compile(r"[*_]{0,2}([^\W\d][\w '’]{0,24}?)[*_]{0,2} ?[:：][*_]{0,2} *(.+)")
_WORD = r"`[^`]*`|[\u2e80-\u9fff]{1,2}|[^\W\u2e80-\u9fff][^\s\u2e80-\u9fff]*"
_NUMBER = r"^(?:\d{1,3}(?:\.\d{1,3})*[.)、]|\d{1,3}(?:\.\d{1,3})+(?= )|[一二三四五六七八九十]+、) *"


@lru_cache(4096)
def role_of(label: str) -> str:
    """Return the role of a heading or label, if it has one.

    It may have a number, a symbol or a second language.
    """
    words = re.sub(r"^\W+", "", bare(label[:80]).lower())
    names = [name.strip("*_ ") for name in re.split("[/&]", re.split("[(（:：]", words)[0])]
    roles = (role for role, known in _ROLES.items() for name in names if re.fullmatch(known, name))
    return next(roles, "")


def split_label(text: str) -> tuple[str, str]:
    """The label that a text starts with, if any, and the rest."""
    match = _LABELLED.fullmatch(text)
    if match and match[2].strip("*_"):
        return (match[1], match[2])
    return ("", text)


def bare(heading: str) -> str:
    """Return a heading without its number, its bold type and its colon."""
    heading = re.sub(r"^(\*\*|__)([^*]*)\1(?=[:：]?$)", r"\2", heading)
    return re.sub(_NUMBER, "", heading).rstrip(":： ")


def dated(text: str) -> tuple[str | None, str]:
    """A date at either end of `text`, and the rest. An ambiguous one stays in the text."""
    matches = list(_DATE.finditer(text))
    for match in matches[:1] + matches[-1:]:
        before, after = text[: match.start()], text[match.end() :]
        with suppress(ValueError):
            if not before.strip("*_ ") or not after.strip("*_ "):
                return iso_date(match[1]), (before + after).strip(" :：—–-|·")
    return None, text


def name_in(title: str) -> str:
    """Return the name that others cite a record by, such as `ADR-012`, if it starts with one."""
    match = _NAME.match(title)
    return match[1] if match else ""


def kind_under(heading: str, is_among_rules: bool = False) -> str:
    """Return the kind that a heading gives to the items of its list, if any."""
    text = re.sub(r"^\W+|\W+$", "", bare(heading[:200]).lower())
    if is_among_rules and re.search(_OF_RULES, text):
        return "constraint"
    return next((kind for kind, cue in _KINDS.items() if re.fullmatch(cue, text)), "")


def is_order(text: str, is_among_rules: bool = False) -> bool:
    """Whether it commands or forbids. Among rules, a plain imperative is enough."""
    text = re.sub(r'`[^`]*`|"[^"]*"|“[^”]*”|「[^」]*」', "x", text[:400])  # quoted words bid nobody
    if is_among_rules and re.search(_IMPERATIVE, text):
        return True
    return bool(re.search(_ORDER, text) or re.search(ORDER_WITHOUT_SPACES, text))


def word_count(text: str) -> int:
    """Count the words.

    A piece of code counts as one word, and so do two Chinese or Japanese characters.
    """
    return len(re.findall(_WORD, text))
