import pytest

from git_pmem.words.terms import query_terms, terms


@pytest.mark.parametrize("name", ["WebSocket", "GraphQL", "OAuth2", "iOS", "gRPC", "PostgreSQL"])
def test_a_name_matches_in_any_letter_case(name):
    assert terms(name.lower()) == terms(name.upper())
    assert set(terms(name.lower())) <= set(terms(name)) & set(query_terms(name))


@pytest.mark.parametrize("word", ["डेटाबेस", "தரவுத்தளம்", "ডাটাবেস", "قَاعِدَة", "שָׁלוֹם", "ಕನ್ನಡ"])
def test_a_word_with_marks_stays_whole(word):
    assert len(terms(f"({word})।")) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ışık", "IŞIK"),
        ("İstanbul", "istanbul"),
        ("ΟΔΟΣ", "οδός"),
        ("قَاعِدَة", "قاعدة"),
        ("שָׁלוֹם", "שלום"),
        ("⚠️deploy🚀done", "deploy done"),
    ],
)
def test_spellings_of_the_same_words(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(
    "grammar",
    [
        "¿Por qué no es así?",
        "Não é isso que eu quero",
        "Qu'est-ce que c'est ?",
        "Warum ist das nicht so?",
        "Perché non è così?",
        "Waarom is dat niet zo?",
        "Dlaczego tak nie jest?",
        "Bu neden böyle değil?",
        "Tại sao không được?",
        "Kenapa tidak bisa?",
        "Почему это ещё не так?",
        "Чому це ще не так?",
        "यह क्यों नहीं हो रहा है?",
        "لماذا لا يمكن ذلك؟",
        "これはどうしてできないのですか",
        "그거 다시 해주세요",
        "为什么这个还是不可以呢",
        "ทำไมไม่ได้ครับ",
    ],
)
def test_grammar_is_no_part_of_a_query(grammar):
    assert query_terms(grammar) == []


@pytest.mark.parametrize(
    ("query", "word"),
    [
        ("why does the worker die", "die"),
        ("man page", "man"),
        ("deploy war", "war"),
        ("os", "os"),
        ("es modules", "es"),
        ("bin dir missing", "bin"),
        ("warum nicht die MIT Lizenz", "mit"),
        ("não uses o `os` aqui", "os"),
        ("ふりがなを表示してください", "ふりがな"),
        ("경로가 왜 없나요", "경로"),
        ("这个的目的", "目的"),
    ],
)
def test_a_term_that_looks_like_grammar_is_kept(query, word):
    assert set(query_terms(query)) & set(terms(word))


@pytest.mark.parametrize("sentence", ["{}", "Use {}.", "(`{}`)", "用{}写", "Rust, {}, Go"])
def test_names_that_differ_by_a_symbol_share_no_term(sentence):
    around = set(terms(sentence.format(" ")))
    names = ["C", "C++", "C#", "F", "F#", ".NET", "net", "$x", "x"]
    found = [set(terms(sentence.format(name))) - around for name in names]
    assert found == [{name.lower()} for name in names]


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("C/C++", "c"),
        ("C/C++", "c++"),
        ("c++17", "c++"),
        ("Ｃ＃", "c#"),
        (".net", ".net"),
        ("ASP.NET", ".net"),
        (".gitignore", "gitignor"),
        ("$HOME", "home"),
        ("count++", "count"),
    ],
)
def test_a_name_with_a_symbol_is_found_in_its_other_spellings(text, term):
    assert term in terms(text)


@pytest.mark.parametrize("text", ["x+y", "x++y", "page#top", "x#12", "$5", "wait...then go"])
def test_a_symbol_between_words_makes_no_name(text):
    assert all(term.isalnum() for term in terms(text))
