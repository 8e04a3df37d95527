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
    if command.startswith("restore"):
        repo.pmem("forget", *flag, "mine", "--apply")
    message = repo.pmem(*command.split(), status=1).stderr
    assert f"hint: the {owner} layer has that id; to reach it, {hint}\n" in message
