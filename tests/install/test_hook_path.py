from pathlib import PurePosixPath, PureWindowsPath

import pytest

from git_pmem.install.hooks import lines_to_reach


@pytest.mark.parametrize(
    ("folder", "lines"),
    [
        (PureWindowsPath(r"C:\My Tools\Scripts"), ["PATH=\"$PATH\":'/c/My Tools/Scripts'"]),
        (PureWindowsPath(r"\\server\share\bin"), ['PATH="$PATH"://server/share/bin']),
        (PurePosixPath("/opt/bin"), ['PATH="$PATH":/opt/bin']),
        (PurePosixPath("/opt/a:bin"), []),
    ],
)
def test_no_colon_splits_the_folder_that_a_hook_adds_to_path(folder, lines):
    assert lines_to_reach(folder) == lines
