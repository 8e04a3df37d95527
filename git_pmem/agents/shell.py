"""Which files a command line names, and what it does. It is read roughly, and never run."""

import os
import re
from collections.abc import Iterator
from itertools import islice, pairwise

_MAX_CHARS, _MAX_MATCHES, _MAX_NESTING, _MAX_WRAPPERS = 4_000, 20, 3, 50
_CHANGES_FOLDER = ("cd", "pushd", "chdir", "set-location", "push-location", "sl")
_PASSES_ON = ("builtin", "command", "do", "then", "else", "if", "{")
_DISPLAYS = frozenset(
    """
    ack ag awk bat cat cut diff echo egrep fd fgrep find gc get-childitem get-content grep head jq
    less ls more nl printf pwd rg sed select-string sleep sort strings tac tail tr tree true type
    uniq wc xxd yq zcat zgrep
    """.split()
)
_GIT_DISPLAYS = (
    "blame",
    "branch",
    "cat-file",
    "diff",
    "grep",
    "log",
    "ls-files",
    "pmem",
    "show",
    "status",
)
_GIT_OPTIONS = ("-C", "-c")  # which take a value
_PREFIXES = ("env", "sudo", "time", "timeout", "xargs")
# Words that run the command after them, each with its options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g", "-h", "-p", "-D", "--user", "--group"),
    "env": ("-u", "-C", "--unset", "--chdir"),
    "timeout": ("-k", "-s", "--signal", "--kill-after"),
    "xargs": ("-I", "-n", "-P", "-L", "-d", "-a"),
    **dict.fromkeys(("!", "elif", "exec", "nice", "nohup", "stdbuf", "time", "until", "while"), ()),
}
_KEYWORDS = ("for", "done", "fi", "}", "[", "test", "git-pmem")
_TAKES_NO_SCRIPT = {"git", *_DISPLAYS}  # whose `-c` means something else
_EVALUATES = ("eval", "iex", "invoke-expression")
_SHELLS = ("bash", "cmd", "powershell", "pwsh", "sh", "zsh")

# Most events need none of these, so they are compiled on first use.
_TOKEN = r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\[ \n'";]|[^\s'";|&<>()`])+|[;|&()`\n]"""
_QUOTED = r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\([ \n'"])"""
_REDIRECTION = r"\d?>&\d|&>"
_SEARCH = r"(?i)\b(?:[ef]?grep|rg|ag|ack|select-string|findstr)\s"
_SCRIPT_OPTION = r"(?i)-[il]?c|-command|/c"
_SHELL_SCRIPT_OPTION = _SCRIPT_OPTION + "|-[eilux]+c"
_EDITOR = (
    r"(?i)(?<!-)\b(?:sed -i|tee |mv |rm |git (?:apply|mv|rm) |apply_patch"
    r"|(?:set|add)-content |out-file )"
)
_EDIT = _EDITOR + r"|(?<![-=\d])> *(?![&/ $])"
_COMMENT = r"(?<![^\s;])#[^\n]*"
_HERE_STRING = r"""(?s)(?<![^\s=(])@(['"])\n.*?(?:\n\1@|\Z)"""  # PowerShell's
_INTO = "\x01"  # stands for `>` among a command's words
_RUNS = "\x02"  # stands for the `$` of a `$(` inside double quotes
_ARRAY = r"(?<=\w=)\([^()$`]*\)"
_BLOCK = r"(?<![^\s)])\{(?:(?=\s)|[^\s{}]+ [^{}]*\})"
_OPEN_QUOTE = r"""(?<!\S)['"][^(]*\Z"""
_READS_SCRIPT = r"(?:^|[\n;&|(])\s*(?:sudo )?(?:ba|z)?sh(?: -\w+)* *\Z"
_HERE_DOCUMENT = (
    r"""(?s)(?<!<)<<-? *['"\\]?(?!\d+ *\))(\w[\w.-]*)['"]?([^\n]*)"""
    r"(\n.*?)??(?:\n[ \t]*\1(?=\r?\n|\Z)|\Z)"
)


def words(command: str) -> list[str]:
    return [_unquoted(token) for token in re.findall(_TOKEN, command[:_MAX_CHARS])]


def commands(script: str, directory: str) -> Iterator[tuple[str, list[str]]]:
    """Each simple command with its folder, leaving out here-documents and where output goes."""
    return _commands(_without_output(re.sub(_HERE_DOCUMENT, r"\2", script)), directory)


def programs(script: str, directory: str, depth: int = 0) -> Iterator[tuple[str, list[str]]]:
    """Each program that a script runs, by its bare name, with its folder and arguments."""
    if depth > _MAX_NESTING:
        return
    # Only a shell's script is looked into here, and not that of `python -c`.
    for folder, arguments in _commands(_only_code(script), directory, _MAX_NESTING):
        inner = re.findall(rf"{_RUNS}\(([^()]*)", " ".join(arguments))
        for _ in range(_MAX_WRAPPERS):  # a ban may name the wrapper itself, as in `sudo pip`
            if not arguments:
                break
            name = re.sub(r"\.(cmd|bat|ps1)$", "", _program([arguments[0].replace("\\", "/")]))
            if not re.match(r"\w+=", arguments[0]):
                yield folder, [name, *arguments[1:]]
            inner += _scripts_given([name, *arguments[1:]])
            arguments = _wrapped(arguments)
        for each in dict.fromkeys(inner):
            yield from programs(each, folder, depth + 1)


def _without_output(script: str) -> str:
    return re.sub(rf"({_QUOTED})|(?:(?<!\S)\d|&)?>[>&]? *(?:{_TOKEN})", r"\1", script)


def _only_code(script: str) -> str:
    """Drop comments and documents, open up blocks, and mark a `$(` that runs inside quotes."""

    def document(found: re.Match[str]) -> str:
        before = found.string[max(found.start() - 80, 0) : found.start()]
        if re.search(_OPEN_QUOTE, re.sub(_QUOTED, "", before.rpartition("\n")[2])):
            return found[0]  # the `<<` is text
        return f"{found[2]}\n{found[3] or ''}" if re.search(_READS_SCRIPT, before) else found[2]

    def piece(found: re.Match[str]) -> str:
        if found[0][0] == '"':
            return re.sub(r"(?<![\\`])\$(?=\()", _RUNS, found[0])
        if found[0][0] == "{":
            return f";{found[0].strip('{}')};"
        return found[1] or ""

    script = re.sub(_HERE_STRING, "''", script.replace("\r\n", "\n"))
    script = re.sub(_HERE_DOCUMENT, document, script)
    script = re.sub(f"({_QUOTED})|{_COMMENT}|{_ARRAY}|{_BLOCK}", piece, script)
    return _without_output(script.replace(" `\n", " "))


def _scripts_given(arguments: list[str]) -> list[str]:
    """The words that a command has a shell run, as in `docker exec app sh -c WORD`."""
    if arguments[0] in _EVALUATES:
        return [" ".join(arguments[1:])]
    if arguments[0] in _TAKES_NO_SCRIPT or arguments[0] in _WRAPPERS:
        return []
    has_shell = False
    for word, following in pairwise(arguments):
        if has_shell and re.fullmatch(_SHELL_SCRIPT_OPTION, word):
            return [following]
        has_shell |= _program([word]) in (*_SHELLS, "dash", "fish", "su")
    return []


def _wrapped(arguments: list[str]) -> list[str]:
    """The command that follows a variable or a word such as `sudo`, if there is one."""
    program, rest = _program(arguments), arguments[1:]
    if re.match(r"\w+=", arguments[0]) or not arguments[0]:
        return rest
    if program.startswith("$") and rest[:1] == ["="]:  # PowerShell keeps the output
        return rest[1:]
    if program in ("cmd", "powershell", "pwsh"):  # their script needs no quotes
        for index, word in enumerate(rest):
            if re.fullmatch(_SCRIPT_OPTION, word):
                return rest[index + 1 :]
    if program == "find" and "-exec" in rest:
        return rest[rest.index("-exec") + 1 :]
    if program not in _WRAPPERS:
        return []
    while rest and re.match(r"-|[\d.]+[smhd]?$", rest[0]):
        rest = rest[2:] if rest[0] in _WRAPPERS[program] else rest[1:]
    return rest


def edits_files(command: str) -> bool:
    return re.search(_EDIT, re.sub(_QUOTED, "x", command[:_MAX_CHARS])) is not None


def edited_paths(command: str, directory: str) -> Iterator[str]:
    """What a command that has run may have changed: a file, or the folder that a patch went to."""
    script = re.sub(_HERE_DOCUMENT, r"\2", command[:_MAX_CHARS])
    script = re.sub(_REDIRECTION, " ", script)
    script = re.sub(
        rf"{_QUOTED}|(>+)", lambda found: f" {_INTO} " if found[4] else found[0], script
    )
    for folder, arguments in _commands(script, directory):
        names = [name for before, name in pairwise(arguments) if before == _INTO]
        line = " ".join(word for word in arguments if " " not in word) + " "
        editor = re.search(_EDITOR, line)
        if editor:
            operands = line[editor.end() :].partition(_INTO)[0].split()
            names += [word for word in operands if word[:1] != "-"]
            names += [word for word in arguments if " " in word]
            if "apply" in editor[0]:
                names = ["."]
            elif "sed" in editor[0]:  # its script is no file
                names = _all_files(names, folder)
        for name in names:
            if "$" not in name:
                yield os.path.join(folder, os.path.expanduser(name))


def only_displays(command: str) -> bool:
    """Whether all that it prints is the content of files, or of git's history."""
    plain = re.sub(_REDIRECTION, " ", command[:_MAX_CHARS])
    return all(_displays(arguments) for _, arguments in _commands(plain, ""))


def searches(command: str) -> bool:
    return bool(command and re.search(_SEARCH, command[:_MAX_CHARS]))


def complaints(command: str, output: str) -> str:
    """The lines in which the command's programs, or the shell, speak for themselves."""
    names = {"fatal", *_SHELLS}
    for _, arguments in _commands(command[:_MAX_CHARS], ""):
        names.add(_program(arguments))
    lines = [line for line in output.splitlines() if _program(line.split(": ")[:1]) in names]
    return "\n".join(lines)


def named_files(command: str, directory: str) -> Iterator[str]:
    """Return the existing files that a command names.

    Some hosts give the folder as the command left it, so that folder is tried too.
    """
    for folder, arguments in _commands(command[:_MAX_CHARS], directory):
        for word in arguments:
            for place in dict.fromkeys((folder, directory)):
                files = _files(word, place)
                if files:
                    yield from files
                    break


def folder_of(program: str, command: str, directory: str) -> str:
    """Where the command runs that program."""
    for folder, arguments in _commands(command[:_MAX_CHARS], directory):
        if program in arguments:
            return folder
    return directory


def _displays(arguments: list[str]) -> bool:
    while arguments and (re.match(r"\w+=|-|\d", arguments[0]) or arguments[0] in _PREFIXES):
        arguments = arguments[1:]
    program = _program(arguments)
    if program == "git":
        for before, word in pairwise(arguments):
            if before not in _GIT_OPTIONS and word[:1] != "-":
                return word in _GIT_DISPLAYS
        return False
    if program == "find" and "-exec" in arguments:
        return _displays(arguments[arguments.index("-exec") + 1 :])
    if program in _SHELLS:  # its script comes as further commands
        return any(re.fullmatch(_SCRIPT_OPTION, word) for word in arguments)
    return not program or program in _DISPLAYS or program in _KEYWORDS


def _program(arguments: list[str]) -> str:
    if arguments:
        return os.path.basename(arguments[0]).lower().removesuffix(".exe")
    return ""


def _commands(script: str, folder: str, depth: int = 0) -> Iterator[tuple[str, list[str]]]:
    """Each simple command, with the folder that it runs in."""
    outer: list[str] = []
    arguments: list[str] = []
    for token in [*re.findall(_TOKEN, script), ";"]:
        if token not in ";|&()`\n":
            if arguments or token not in _PASSES_ON:
                arguments.append(_unquoted(token))
            continue
        following = dict(pairwise(arguments))
        if arguments and arguments[0].lower() in _CHANGES_FOLDER:
            operands = [word for word in arguments[1:] if word[:1] != "-"]
            folder = _entered(folder, operands[0] if operands else ".")
        elif arguments:
            yield _entered(folder, following.get("-C", ".")), arguments
        for option, inner in following.items() if depth < _MAX_NESTING else ():
            if re.fullmatch(_SCRIPT_OPTION, option) and _program(arguments) not in _TAKES_NO_SCRIPT:
                yield from _commands(inner, folder, depth + 1)
        arguments = []
        if token == "(":
            outer.append(folder)
        elif token == ")" and outer:
            folder = outer.pop()


def _entered(folder: str, name: str) -> str:
    path = os.path.join(folder, os.path.expanduser(name.replace("\0", "")))
    return path if os.path.isdir(path) else folder


def _all_files(names: list[str], folder: str) -> list[str]:
    files = []
    for name in names:
        files += _files(name, folder)
    return files


def _files(word: str, folder: str) -> list[str]:
    """The word itself, or its part in `--file=a.py`, `HEAD:a.py`, `a.py:12` or `a.py::test`."""
    word = word.replace("\0", "")
    for name in dict.fromkeys([word, word.replace("\\", "/"), *re.split("[=:,]", word)[:4]]):
        path = os.path.join(folder, os.path.expanduser(name))
        if os.path.isfile(path):
            return [path]
    parent, pattern = os.path.split(os.path.join(folder, word))
    if pattern.count("*") == 1 and pattern != "*" and os.path.isdir(parent):
        from glob import iglob

        matches = islice(iglob(pattern, root_dir=parent), _MAX_MATCHES)
        paths = [os.path.join(parent, name) for name in matches]
        return sorted(filter(os.path.isfile, paths))
    return []


def _unquoted(token: str) -> str:
    def plain(part: re.Match[str]) -> str:
        return part[1] or (part[2] or "").replace('\\"', '"') or (part[3] or "").strip("\n")

    return re.sub(_QUOTED, plain, token)
