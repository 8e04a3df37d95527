"""The shell lines with which our hook runs the one whose place it took.

That hook may read its role from its own name, and look for its files beside itself or beside the
target of its link. So it must not notice that it was renamed.
"""

import re
from pathlib import Path

from git_pmem.operations.setup.hook_managers import text_of

KEPT = ".before-pmem"

# Only a shell can be told a false name. Any other hook runs from a stand-in for the hooks' folder,
# which is beside it so that relative links and paths lead to the same places.
STAND_IN = f"""\
run_earlier() (
    hook=$1 && shift
    hooks=$(CDPATH='' cd -P "$(dirname "$0")" && pwd) || exit
    stand_in=$(mktemp -d "$hooks.XXXXXX" 2>/dev/null) || exec "$hooks/$hook{KEPT}" "$@"
    trap 'rm -rf "$stand_in"' EXIT
    trap 'exit 1' HUP INT TERM
    echo '*' >"$stand_in/.gitignore"
    for file in "$hooks"/* "$hooks"/.[!.]*; do
        name=${{file##*/}}
        if [ ! -e "$file" ] || [ -e "$file{KEPT}" ] || [ "$name" = .gitignore ]; then
            continue
        elif [ "$name" != "${{name%{KEPT}}}" ]; then
            cp -Pp "$file" "$stand_in/${{name%{KEPT}}}" || exit
        elif [ -x "$file" ] && [ "$name" != "${{name#"$hook"}}" ]; then
            cp -RPp "$file" "$stand_in" || exit # such as pre-commit.d, where `find` skips links
        else
            ln -s "$file" "$stand_in" || exit
        fi
    done
    "$stand_in/$hook" "$@"
    status=$?
    rm -f "$stand_in/.gitignore"
    for file in "$stand_in"/* "$stand_in"/.[!.]*; do # what it saved beside itself
        if [ -e "$file" ] && [ ! -e "$hooks/${{file##*/}}" ]; then mv "$file" "$hooks"; fi
    done
    exit $status
)""".splitlines()

_SHELL = re.compile(r"#! *((?:\S*/env +|\S*/)(?:ba|da)?sh(?: -[a-z]+)?) *\n")
# A sourced script can take $0 apart. It cannot read or run it, and a glob would find the kept file.
_NAME_ONLY = re.compile(r'(?:dirname|basename) +(?:-- +)?"?\$\{?0|\$\{0[#%]')
_NEEDS_ITS_FILE = re.compile(r"BASH_SOURCE|\$\{?0|[.\w]\*")


def lines_to_run(earlier: Path, name: str) -> list[str]:
    """Return the lines that run `earlier`, once it is kept beside our hook of that name."""
    content = text_of(earlier)
    shell = _SHELL.match(content)
    needs_its_file = _NEEDS_ITS_FILE.search(_NAME_ONLY.sub("", content))
    if not shell or needs_its_file or earlier.is_symlink():
        return [*STAND_IN, f'run_earlier {name} "$@" || exit # {name}{KEPT}']
    kept, original = (f'"$(dirname "$0")/{name}{suffix}"' for suffix in (KEPT, ""))
    return [f"""{shell[1]} -c '. {kept}' {original} "$@" || exit"""]
