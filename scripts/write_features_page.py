"""Write docs/features.md from what the features declare about themselves."""

from pathlib import Path

from curvesift.features.extract import SET_NAMES, feature_set

PAGE = Path(__file__).parents[1] / "docs" / "features.md"
INTRODUCTION = """\
# Features

`scripts/write_features_page.py` writes this page from the features' own declarations.

A name that ends in `_B` stands for one column per band, such as `Amplitude_g`. A feature is NaN where an
object has too little data for it. The methods are in [alerce](alerce.md), [periods](periods.md) and
[transients](transients.md).
"""


def page():
    lines = [INTRODUCTION]
    for name in SET_NAMES:
        chosen = feature_set(name)
        lines += [
            f"## {name}\n",
            f"Works in {chosen.brightness}. A class needs {chosen.fewest_points} or more points.\n",
            "| Column | Unit | Meaning |\n|---|---|---|",
        ]
        for feature in chosen.describe(("B",)):
            meaning = feature.meaning.removesuffix(" (B band)").replace("|", "\\|")
            lines.append(f"| `{feature.name}` | {feature.unit} | {meaning} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
