import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_pmem.web.app import create_app
from git_pmem.web.rendering import changed_lines, markdown

TEXTS = st.lists(st.text("ab 池*", min_size=1, max_size=6), max_size=8)


@given(TEXTS, TEXTS)
def test_a_difference_holds_all_of_both_texts(old, new):
    lines = changed_lines("\n".join(old), "\r\n".join(new), context=8)

    def side(change):
        kept = (line for line in lines if line.change in ("kept", change))
        return ["".join(text for text, _ in line.parts) for line in kept]

    assert (side("removed"), side("added")) == (([], []) if old == new else (old, new))


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**重要：**请注意", "<strong>重要：</strong>请注意"),
        ("请看**“这里”**和**那里。**OK", "请看<strong>“这里”</strong>和<strong>那里。</strong>OK"),
        ("用**`a()`**来做", "用<strong><code>a()</code></strong>来做"),
        ("~~旧的。~~新的", "<s>旧的。</s>新的"),
        ("a **b:**c 2 * 3 * 4 变_量_名", "a **b:**c 2 * 3 * 4 变_量_名"),
        ("[a](b)", '<a href="/page?name=ops/b&amp;layer=project">a</a>'),
        ("[a](/.ai/pages/c.md#d)", '<a href="/page?name=c&amp;layer=project#d">a</a>'),
        ("[a](../../bugs.md)", '<a href="/entries?place=bugs.md&amp;layer=project">a</a>'),
        ("[a](../../../src/a.py)", '<a title="../../../src/a.py">a</a>'),
        ("[a](https://example.invalid/b.md)", '<a href="https://example.invalid/b.md">a</a>'),
    ],
)
def test_markdown(text, html):
    with create_app(".", "token").test_request_context():
        assert markdown(text, "pages/ops/a.md", "project") == f"<p>{html}</p>\n"
