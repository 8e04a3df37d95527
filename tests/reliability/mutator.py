"""Damage to texts and JSON values, for the fuzzer."""

import random

from tests.support import entry

PIECES = [
    *"\n \t\r`~[]()<>*_#:：=-|\\/.'\"{}$?\0\x1b\ufeff\ufdd0\u2028\u3000a1记🙂²٣",
    *(
        "\r\n",
        "```",
        "<!--",
        "-->",
        "\n- ",
        "\n  - ",
        "\n## ",
        "---\n",
        "[id=",
        "[kind=bug]",
        "**/",
    ),
    *(
        "<<<<<<< a\n",
        "=======\n",
        ">>>>>>> b\n",
        "2026-02-30",
        "9999-12-31",
        "path: ",
        "://",
        "sk-",
    ),
    *("eyJ", "A", "aB", "> ", "Status: ", "\n    ", "superseded-by: a", entry("c"), entry("a")),
    *("//", "/*", "*/", ",", "(?", "{2}", "\\1", ":12-", "](", "~~", "password=", "\n+", "%", "&"),
]
ODD_VALUES = [None, True, 0, -1, 1e308, 10**30, "", [], {}, [[]], [{"a": [None]}], "\ud800", "../x"]


class Mutator:
    """The same seed gives the same input, except that one piece repeats `pump` times."""

    def __init__(self, seed, pump):
        self.chance, self.pump = random.Random(seed), pump

    def text(self, text):
        for repeats in [*[1] * self.chance.randrange(5), self.pump]:
            start = int(self.chance.random() * len(text))
            piece = "".join(self.chance.choices(PIECES, k=self.chance.randint(1, 3)))
            text = text[:start] + piece * repeats + text[start + self.chance.randrange(3) :]
        return text

    def value(self, value):
        roll = self.chance.random()
        if isinstance(value, dict) and roll > 0.02:
            return {key: self.value(each) for key, each in value.items()}
        if roll < 0.08:
            return self.chance.choice(ODD_VALUES)
        if isinstance(value, list):
            return list(map(self.value, value))
        return self.text(value) if isinstance(value, str) and roll < 0.35 else value
