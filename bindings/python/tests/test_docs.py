"""The README's programs run, and all that is public has a docstring."""

import re
from pathlib import Path

import pytest

PROGRAMS = re.findall(
    r"```python\n(.*?)```", (Path(__file__).parents[1] / "README.md").read_text(), re.DOTALL
)


@pytest.mark.parametrize("program", PROGRAMS, ids=range(len(PROGRAMS)))
def test_a_program_of_the_readme_runs(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(program, {})


def test_all_that_is_public_has_a_docstring(space):
    classes = [value for name, value in vars(space.module).items() if name[0] != "_"]
    members = [(owner, name) for owner in classes for name in vars(owner) if name[0] != "_"]
    assert len(members) > 200
    assert [name for owner, name in members if not getattr(owner, name).__doc__] == []
