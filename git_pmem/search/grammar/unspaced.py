"""The grammar of Chinese, Japanese, Korean and Thai, which no space parts from the words."""

import re
from functools import cache

_CHINESE = """
    我们 你们 他们 她们 它们 咱们 自己 这个 那个 这些 那些 这样 那样 这里 那里 这么 那么 哪个 哪些
    哪里 什么 为什么 怎么 怎么样 怎样 如何 多少 是否 是不是 有没有 能不能 一个 一些 一下 一点 一次
    所有 每个 其他 关于 对于 由于 为了 以及 或者 还是 但是 可是 不过 而且 并且 因为 所以 如果 虽然
    然后 的话 不是 就是 没有 不要 不能 不会 可以 可能 能够 应该 需要 必须 已经 正在 现在 刚才 还有
    非常 谢谢 你好 我 你 您 她 它 这 那 哪 吗 呢 吧 啊 呀 嘛 我們 你們 他們 這個 那個 這些 這樣
    這裡 什麼 為什麼 怎麼 一個 還是 因為 沒有 應該 已經 現在 謝謝 這 嗎
"""
# These are grammar only where they stand alone.
_CHARACTERS = """
    是 在 有 不 没 和 与 或 也 都 就 还 再 又 很 把 被 给 对 从 到 为 要 会 能 请 他 个 好 私 何
    方 時 中 上 下 前 後 今
"""
_JAPANESE = """
    これ それ あれ どれ この その あの どの ここ そこ どこ こちら そちら こう そう どう どういう
    どうして どんな なぜ なに なん いつ だれ わたし あなた こと もの ため とき ところ よう はず
    わけ ほう から まで より だけ しか など ほど くらい ぐらい について として によって にとって
    という では には とは でも ので のに けど けれど なら たら れば ながら しかし そして また まだ
    もう もっと とても ちょっと すべて すぐ です でした でしょう だった だろう である ます ました
    ません ましょう ない なかった なく なければ たい する して した しま しな しよう され させ
    すれ すべき べき できる でき いる いて いた いま いない ある あり あった なる なって なった
    なり やる やって やり みる みて おく おいて しまう しまっ られ れる れて れた ている てい って
    った ください くれ もら ほしい いけ はい いいえ いい ありがとう ござい すみません
"""
_JAPANESE_WITH_KANJI = """
    下さい お願い 必要があ 場合 一度 出来
"""
_KOREAN = """
    나 내 저 제 너 우리 저희 이 그 이것 그것 저것 이거 그거 저거 이걸 그걸 이게 그게 이건 그건
    이런 그런 이렇게 그렇게 여기 거기 누구 무엇 뭐 뭘 무슨 어느 어떤 어떻게 왜 언제 어디 얼마나 것
    거 게 수 때 등 중 후 전 번 한 한번 위해 대해 대한 통해 때문 그리고 그러나 하지만 그런데 그래서
    그럼 그러면 또는 또 및 만약 안 못 않 아니 아니요 네 예 더 덜 잘 좀 다 다시 아직 이미 항상 절대
    지금 이제 너무 매우 모든 모두 각 있 없 같 하 해 할 되 돼 될 된 주 줘 봐 보 말 마 제발 감사
    고마워
"""
_KOREAN_ENDINGS = """
    은 는 을 를 에 에서 에게 에는 에서는 으로 부터 까지 보다 처럼 입니다 입니까 인가요 이에요 예요
    습니다 습니까 어요 아요 나요 까요 세요 십시오 합니다 합니까 했습니다 한다 하다 하는 하고 하면
    하지 하기 하여 하게 하세요 하나요 할까요 해 해요 해서 해야 했어 했어요 해줘 해줘요 해봐
    해주세요 해보세요 주세요 됩니다 된다 되는 되면 되지 되나요 돼요
"""
_THAI = """
    ฉัน ผม พวกเรา พวกเขา นี้ นั้น นี่ นั่น อะไร ทำไม อย่างไร ยังไง ที่ไหน เมื่อไร ที่ ซึ่ง ของ จาก
    ด้วย สำหรับ เกี่ยวกับ และ หรือ ถ้า เพราะ เมื่อ เพื่อ ว่า ไม่ ได้ ให้ เป็น คือ อยู่ แล้ว กำลัง
    ต้อง ควร สามารถ จะ ก็ อีก ครั้ง ทุก ไหม ครับ ค่ะ หน่อย กรุณา ช่วย ขอบคุณ
"""

_HIRAGANA = "[ぁ-ゖ]"
_JAPANESE_PARTICLES = "はがをにへとでのもやかねよてただしすっ"
_SHORTEST_IN_HIRAGANA = 3  # what is shorter is an ending or a particle
_CHINESE_PARTICLES = "(?<!目)的|(?<![完終终])了(?!解)"
_AFTER_TWO_SYLLABLES = "이가의로와과도만"  # particles, with which short nouns also end


def without_grammar(line: str) -> str:
    if re.search(_HIRAGANA, line):
        line = re.sub(_any_of(_JAPANESE_WITH_KANJI), " ", line)
        line = re.sub(f"{_HIRAGANA}+", _words_in_hiragana, line)
    elif _has_any(line, "\u4e00", "\u9fff"):
        line = re.sub(f"{_any_of(_CHINESE)}|{_CHINESE_PARTICLES}", " ", line)
    if _has_any(line, "\u0e00", "\u0e7f"):
        line = re.sub(_any_of(_THAI), " ", line)
    if _has_any(line, "\uac00", "\ud7a3"):
        line = re.sub(r"\w+", lambda word: _korean_stem(word[0]), line)
    return re.sub(rf"(?<!\w)(?:{_any_of(_CHARACTERS)})(?!\w)", " ", line)


def _words_in_hiragana(run: re.Match[str]) -> str:
    """Return the words in a run of hiragana.

    Most hiragana is grammar. A long stretch that is none of the known forms is a word.
    """
    first, *rest = re.split(_any_of(_JAPANESE), run[0])
    if run.string[: run.start()][-1:].isalnum():  # it starts with that word's ending or particle
        first = first[1:]
    words = (each.rstrip(_JAPANESE_PARTICLES).lstrip("をはがのにで") for each in (first, *rest))
    return " ".join(["", *(word for word in words if len(word) >= _SHORTEST_IN_HIRAGANA), ""])


def _korean_stem(word: str) -> str:
    stem = re.sub(f"(?:{_any_of(_KOREAN_ENDINGS)})$", "", word)
    if stem == word and len(word) > 2 and word[-1] in _AFTER_TWO_SYLLABLES:
        stem = word[:-1]
    return "" if {word, stem}.intersection(_KOREAN.split()) else stem


def _has_any(line: str, first: str, last: str) -> bool:
    return any(first <= character <= last for character in line)


@cache
def _any_of(words: str) -> str:
    """Return a pattern for any of the words, which prefers the longest."""
    return "|".join(sorted(words.split(), key=len, reverse=True))
