"""What a file's name and folder say about its object and its band."""

import re
from collections.abc import Mapping

from curvesift.io.files.paths import PARTS_OF_AN_OBJECT, file_stem, folders_of, is_band

_BAND_SUFFIX = re.compile(r"(.+)\.([UBVRIugrizy])")
# Beside a header, star_B is more likely the second of a pair.
_LOOSE_BAND_SUFFIX = re.compile(r"(.+)[._]([UBVRIugrizy])")
_ZTF_NAME = re.compile(r"ZTF\d\d[a-z]{7}")


def name_and_band(path: str, headed: bool) -> tuple[str, str | None]:
    """Of `star.I.dat` or `I/star.dat`, the star and the band."""
    stem = file_stem(path)
    if found := (_BAND_SUFFIX if headed else _LOOSE_BAND_SUFFIX).fullmatch(stem):
        return found[1], found[2]
    folder = path.replace("\\", "/").rpartition("/")[0].rpartition("/")[2]
    return stem, folder if is_band(folder) else None


def file_id(path: str, name: str, choice: str | None, survey: str, namesakes: Mapping[str, str]) -> str:
    """The id of a file's one object, whose `name` the file has. `choice` is "file", "folder" or None."""
    if choice == "folder":
        return file_stem(folders_of(path)[-1])
    if name in PARTS_OF_AN_OBJECT:
        name = file_stem(folders_of(path)[-1])
    elif choice is None and not _ZTF_NAME.match(name):
        name = namesakes.get(path, name)
    found = _ZTF_NAME.match(name) if survey == "ztf" else None
    return found[0] if found else name
