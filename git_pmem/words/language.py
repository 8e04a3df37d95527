"""Whether a text is Chinese, and in which characters. It takes no dictionary to tell."""

SIMPLIFIED, TRADITIONAL = "simplified", "traditional"
EITHER = "either"  # all its characters are the same in both


def is_han(character: str) -> bool:
    return "\u4e00" <= character <= "\u9fff"


def han_in(text: str) -> str:
    """Return the Chinese characters of a text. Those of a Japanese text do not count."""
    if text.isascii() or max(text) < "\u4e00":
        return ""
    han = "".join(filter(is_han, text))
    kana = sum("\u3041" <= character <= "\u30fa" for character in text)
    if kana * 4 >= len(han):
        return ""
    # Terse Japanese has few kana, but its characters fit its own encoding best.
    if kana and _fit(han, "shift_jis") >= max(_fit(han, "gb2312"), _fit(han, "big5")):
        return ""
    return han


def chinese_script(text: str) -> str:
    """Return the script of a Chinese text, or "" if it at most quotes some Chinese."""
    han = han_in(text)
    if not han or len(han) <= sum(word.isascii() and word.isalpha() for word in text.split()):
        return ""
    return script_of(han)


def script_of(han: str) -> str:
    """Each script has an old encoding, which lacks the characters that only the other one has."""
    simplified, traditional = _fit(han, "gb2312"), _fit(han, "big5")
    if simplified == traditional:
        return EITHER
    return SIMPLIFIED if simplified > traditional else TRADITIONAL


def _fit(han: str, encoding: str) -> int:
    return len(han.encode(encoding, errors="ignore"))
