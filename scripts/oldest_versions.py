"""Print the oldest version of each dependency that `pyproject.toml` allows, as pip constraints."""

import re
import tomllib
from pathlib import Path

if __name__ == "__main__":
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    for requirement in project["dependencies"]:
        print(re.sub(r">=([\d.]+).*", r"==\1", requirement))
