import pytest

ARGUMENTS = {
    "read": [],
    "log": [],
    "write": ["New text", "--date", "2026-01-05"],
    "correct": ["confirmed", "--reason", "--id"],
    "forget": [],
    "promote": [],
    "restore": [],
}


@pytest.mark.parametrize("command", ARGUMENTS)
def test_an_id_is_an_argument_or_an_option(repo, command):
    repo.pmem("write", "--", "-pool", "Text")
    repo.pmem("write", "pool", "Other text")
    repo.commit()
    rest, answers = ARGUMENTS[command], []
    for words in (["pool", *rest], ["--id", "pool", *rest], [*rest, "--id=pool"]):
        answers.append(repo.json(command, *words))
        repo.git("restore", ".ai")
    assert answers[0] == answers[1] == answers[2]
    assert "-pool" in str(repo.json(command, "--id", "-pool", *rest))


@pytest.mark.parametrize("words", [["promote"], ["restore", "a", "--id", "b"], ["correct", "--id"]])
def test_a_missing_or_second_id_is_bad_usage(repo, words):
    repo.pmem(*words, status=2)


@pytest.mark.parametrize(
    ("owner", "command", "hint"),
    [
        ("private", "correct mine confirmed --reason x", "add --private"),
        ("global", "forget mine", "add --global"),
        ("global", "write mine --tag x", "add --global"),
        ("private", "promote mine", "add --private"),
        ("global", "promote mine", "run `git pmem read --global mine`"),
        ("private", "log mine", "run `git pmem read --private mine`"),
        ("project", "read mine --global", "leave out --global"),
        ("global", "restore mine", "add --global"),
    ],
)
def test_an_id_in_another_layer_gets_a_hint(repo, owner, command, hint):
    flag = [] if owner == "project" else [f"--{owner}"]
    repo.pmem("write", *flag, "mine", "Text")
    message = repo.pmem(*command.split(), status=1).stderr
    assert f"hint: the {owner} layer has that id; to reach it, {hint}\n" in message


@pytest.mark.parametrize("flag", ["", " --private", " --global"])
def test_a_forgotten_id_and_a_page_s_name_get_a_command_that_works(repo, flag):
    repo.pmem("write", *flag.split(), "gone", "Text")
    repo.pmem("forget", *flag.split(), "gone", "--apply")
    repo.pmem("page", "write", *flag.split(), "setup", stdin="Text\n")
    for name, command in (("gone", "restore"), ("setup", "page read")):
        for asked in ("read", "forget"):
            assert f"`git pmem {command}{flag} {name}`" in repo.pmem(asked, name, status=1).stderr
        assert "Text" in repo.pmem(*f"{command}{flag} {name}".split()).stdout


def test_a_conclusion_in_place_of_an_id_is_told_what_is_missing(repo):
    assert "give a short id and" in repo.pmem("write", "Store times in UTC", status=1).stderr


@pytest.mark.parametrize(("typed", "meant"), [("edit", "write"), ("LS", "read"), ("rm", "forget")])
def test_another_tool_s_word_leads_to_ours(repo, typed, meant):
    assert f"did you mean `git pmem {meant}`?" in repo.pmem(typed, status=2).stderr
