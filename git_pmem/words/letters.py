"""What counts as a letter, and which spellings of a letter are the same."""

import unicodedata

# Accents, and the vowel signs of Hebrew and Arabic, which writers may give or leave out.
_OPTIONAL_MARKS = (("\u0300", "\u036f"), ("\u0591", "\u05c7"), ("\u064b", "\u065f"))
_DECORATIONS = (("\u20d0", "\u20ff"), ("\ufe00", "\ufe0f"), ("\U000e0100", "\U000e01ef"))
# Scripts that do not set words apart, or whose words carry their particles.
_UNSPACED = (
    ("\u0e00", "\u0eff"),  # Thai and Lao
    ("\u1000", "\u109f"),  # Myanmar
    ("\u1780", "\u17ff"),  # Khmer
    ("\u3005", "\u9fff"),  # kana and Han
    ("\uac00", "\ud7ff"),  # Hangul
    ("\uf900", "\ufaff"),  # more Han
    ("\U00020000", "\U0003ffff"),
)


class _Spellings(dict[int, str]):
    """A table for `str.translate` that is filled as characters are met."""

    def __missing__(self, code: int) -> str:
        self[code] = _spelling(chr(code))
        return self[code]


_SPELLINGS = _Spellings(
    {
        ord("\N{COMBINING BREVE}"): "\N{COMBINING BREVE}",  # й is not и
        ord("\N{LATIN SMALL LETTER DOTLESS I}"): "i",  # its capital is I
        ord("\N{ZERO WIDTH SPACE}"): " ",
        ord("\N{ARABIC TATWEEL}"): "",
    }
)


def folded(text: str) -> str:
    """Remove accents and differences of width.

    Beyond ASCII, whatever is no part of a word becomes a space.
    """
    text = unicodedata.normalize("NFKD", text).translate(_SPELLINGS)
    return unicodedata.normalize("NFC", text)  # Hangul, kana and й come together again


def is_unspaced(character: str) -> bool:
    return _is_within(character, _UNSPACED)


def with_their_marks(text: str) -> list[str]:
    """Its letters, each with the vowel and tone marks that stand on it."""
    letters: list[str] = []
    for character in text:
        if letters and unicodedata.category(character).startswith("M"):
            letters[-1] += character
        else:
            letters.append(character)
    return letters


def _spelling(character: str) -> str:
    category = unicodedata.category(character)
    if character.isascii() or character.isalnum():
        return character
    if category == "Cf":  # joiners and soft hyphens
        return ""
    if not category.startswith("M"):
        return " "
    if _is_within(character, _OPTIONAL_MARKS) or _is_within(character, _DECORATIONS):
        return ""
    return character


def _is_within(character: str, ranges: tuple[tuple[str, str], ...]) -> bool:
    return any(first <= character <= last for first, last in ranges)
