"""A line of a source that starts with `>` is part of the definition, and `>>` begins another."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_pmem.freshness.definitions import find_definitions

SOURCES = {
    "python": '''\
from pool import (
    acquire,
)
"""
def acquire(): ...
"""
# The comment above.
>@retry(
>    times=3,
>)
>async def acquire(
>    size,
>) -> int:
>    text = """
>at the margin
>"""
>#print(text)
>
>    return half(size // 2)

def other():
    acquire = 1
    acquire(2)
acquire(3)
''',
    "overloads": """\
class Pool:
>    @overload
>    def acquire(self): ...
>
>    def acquire(self, size=1):
>        pass

    def release(self):
        self.acquire = None
""",
    "constant": ">acquire: dict = {\n>    1: 2,\n>}\nrun(\n    acquire=1,\n)\n",
    "two classes": "class A:\n>    acquire = 1\nclass B:\n>>    def acquire(self): ...\n",
    "javascript": """\
const acquire = require("pool");
const quote = /[`"]/;
class Pool {
>  static async acquire({ size }) {
>    return `
>}`;
>  }
  other() {
    acquire(() => {
      const acquire = 1;
    });
  }
}
""",
    "arrow": ">export const acquire = async (\n>  size,\n>) => {\n>  go();\n>};\nacquire(1);\n",
    "assigned": ">Pool.prototype.acquire = function (size) {\n>  go();\n>};\n",
    "private": "class Pool {\n>  #acquire() {\n>    this.#acquire();\n>  }\n}\n",
    "typescript": """\
import {
  type acquire,
} from "pool";
>export function acquire(size: number): Lease;
>export function acquire<T>(size?: T): Lease {
>  return lease;
>}
""",
    "go": """\
// acquire() waits.
>func (p *Pool[T]) acquire(size int) (Lease, error) {
>retry:
>    goto retry
>}

func other() {
    defer acquire(1)
    var acquire = 2
}
""",
    "exported": ">class acquire {\n>}\n\nexport default acquire;\n",
    "go type": ">type acquire int\n\nvar _ acquire = 0\nconst c acquire = 0\n",
    "go result": "func (p Pool) Get() acquire {\n}\n",
    "go constant": ">const acquire Kind = 1\n",
    "c constant": ">const int acquire = 1;\n",
    "rust trait": "impl From<acquire> for B {\n}\n>#[derive(Debug)]\n>pub struct acquire(u8);\n",
    "go group": "const (\n    first = iota\n>    acquire\n)\n",
    "rust": """\
impl<'a> Pool<'a> {
    /// Waits.
>    #[inline]
>    pub(crate) fn acquire<'b, T>(&'b self) -> &'static str
>    where
>        T: Send,
>    {
>        "one
>two"
>    }
}
""",
    "java": """\
public class Pool {
    /** acquire() { */
>    @Override
>    public <T> Map<String, T> acquire(int size)
>            throws IOException {
>        return acquire(size);
>    }
}
""",
    "constructor": ">class acquire {\n>    acquire() {\n>    }\n>}\n",
    "c": """\
static int acquire(void);
int other;

>static struct lease *
>acquire(void)
>{
>#ifdef DEBUG
>    log('}');
>#endif
>}
""",
    "macro": ">#define acquire(p) \\\n>lock(p)\n#define release(p) unlock(p)\n",
    "typedef": ">typedef struct {\n>    int size;\n>} acquire;\n",
    "uses": "int main(void) {\n    struct acquire *p;\n    if (acquire(p)) {\n    }\n}\n",
}
SAVED = {
    "clean": lambda text: text,
    "crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "tabs": lambda text: text.replace("    ", "\t"),
}


@pytest.mark.parametrize("name", ["acquire", "获取"])
@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("case", SOURCES)
def test_finds_the_marked_lines(case, saved, name):
    lines = SOURCES[case].replace("acquire", name).split("\n")
    expected = []
    for number, line in enumerate(lines):
        if line.startswith(">"):
            start = expected.pop().start if expected and not line.startswith(">>") else number
            expected.append(range(start, number + 1))
    text = SAVED[saved]("\n".join(line.lstrip(">") for line in lines))
    assert find_definitions(text, name) == expected


@pytest.mark.parametrize("symbol", ["B.get", "B::get", "B#get", "pkg.B.get(key.name)"])
@pytest.mark.parametrize(
    "text",
    [
        "class A(B):\n  def get(): ...\n\nclass B:\n  def get(): ...\n",
        "impl From<B> for A {\n  fn get() {}\n}\nimpl<T> Store for B<T> {\n  fn get() {}\n}\n",
        "func (a A) get(b B) {}\n\n\n\nfunc (b *B) get() {}\n",
    ],
)
def test_a_qualifier_narrows(text, symbol):
    assert find_definitions(text, symbol) == [range(4, 5)]


def test_a_qualifier_that_matches_nothing_is_ignored():
    assert find_definitions("def get(): ...\n", "pkg.mod.get()") == [range(1)]


def test_an_inner_function_counts_only_when_there_is_no_other():
    inner = "def outer():\n    def get(): ...\n    pass\n"
    assert find_definitions(inner, "get") == [range(1, 2)]
    assert find_definitions(inner + "def get(): ...\n", "get") == [range(3, 4)]


PIECES = ["f", "def ", "class ", "#define ", "@", "\n", "\n  ", "/*", *"(){}=;:\"'`#\\\r "]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["f", "a.f", "", "(", "*"]))
def test_spans_of_any_text_are_in_order_and_inside_it(text, symbol):
    numbers = [number for span in find_definitions(text, symbol) for number in span]
    assert numbers == sorted(set(numbers))
    assert set(numbers) <= set(range(len(text.split("\n"))))
