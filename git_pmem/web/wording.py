"""Messages that operations word for a shell, as someone at a form needs them."""

import re

_COMMAND = r"`git pmem {}[^`]*`".format
_PHRASES = {
    r"since that hash was read": "since this form was opened",
    r"exists, and no hash was given": "already exists",
    r"to create it, give no hash": "save again to create it",
    rf"run {_COMMAND('read')}, and write again with its hash": "look at it, and try again",
    r"give its id with --by": "put its id in “Replaced by”",
    r"leave out --by": "leave “Replaced by” empty",
    rf"update it with {_COMMAND('write')}": "put another entry's id in “Replaced by”",
    rf"if it holds, run {_COMMAND('write')}": "if it holds, edit it and set “Status” to active",
    r"give a short id and a conclusion to add it": "fill in “Conclusion” to add it",
    rf"run {_COMMAND('read')} to list the entries|run {_COMMAND('log')}": "look under Entries",
    rf"run {_COMMAND('page list')}": "look under Pages",
    rf"run {_COMMAND('page remove')} on those": "remove those",
    rf"run {_COMMAND('stale')} to see": "look under Review to see",
    rf"; {_COMMAND('forget --id ID')} deletes one": "; the entry's page has a Forget for each",
    rf"or run {_COMMAND('forget --id ID')}": "or forget one on the entry's page",
    rf"in an editor, or with {_COMMAND('write')} or `forget`": "by editing, or from the history",
    r"run `git pmem init[^`]* --library` to turn it on": "turn on pmem.library under Settings",
    rf"or set the value with {_COMMAND('config')}": "or set the value under Settings",
    r"pin it with `--in FILE`": "pin it to the core",
}


def for_a_form(text: str) -> str:
    for pattern, phrase in _PHRASES.items():
        text = re.sub(pattern, phrase, text)
    return text
