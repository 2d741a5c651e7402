"""The model file: a zip archive of JSON, NumPy arrays and XGBoost's own format, with no pickle."""

import dataclasses
import hashlib
import io
import json
import os
import typing
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from curvesift._version import __version__
from curvesift.errors import InputError
from curvesift.io.files.atomic import atomic_path
from curvesift.models.builtin import BUILT_IN

FORMAT_VERSION = 2
_MANIFEST = "model.json"
_MOST_BYTES = 2**31

Root = TypeVar("Root")


def _from_format_1(model: dict[str, Any]) -> None:
    model["inputs"]["fields"]["revision"] = 1


# Each turns the fields of one format into those of the next, in place.
_MIGRATIONS = {1: _from_format_1}


def check_replaceable(path: str | os.PathLike[str]) -> None:
    """Refuse to write a model over any other kind of file: its name has no suffix to tell a slip by."""
    old = Path(path).expanduser()
    if old.is_file() and old.stat().st_size and not _is_model(old):
        raise InputError(f"{path}: it exists and is no model, so it is not replaced: write somewhere else")


def _is_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return _MANIFEST in archive.namelist()
    except zipfile.BadZipFile:
        return path.suffix == ".curvesift"


def digest(root: object) -> str:
    """A short hash of all that `save` would write."""
    return hashlib.sha256(b"".join(_members(root, "").values())).hexdigest()[:12]


def save(root: object, path: str | os.PathLike[str]) -> None:
    """Write a tree of dataclasses. The same model always gives the same bytes."""
    check_replaceable(path)
    with atomic_path(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for name, content in _members(root, f"curvesift {__version__}").items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def _members(root: object, writer: str) -> dict[str, bytes]:
    members: dict[str, bytes] = {}

    def encoded(value: Any, name: str) -> Any:
        if dataclasses.is_dataclass(value):
            parts = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            fields = {key: encoded(part, f"{name}/{key}") for key, part in parts.items()}
            return {"type": type(value).__name__, "fields": fields}
        if isinstance(value, np.ndarray):
            np.save(buffer := io.BytesIO(), value, allow_pickle=False)
            members[f"{name}.npy"] = buffer.getvalue()
            return {"array": f"{name}.npy"}
        if isinstance(value, bytes):
            members[f"{name}.ubj"] = value
            return {"bytes": f"{name}.ubj"}
        if isinstance(value, Mapping):
            return {
                "mapping": {
                    key: encoded(part, f"{name}/{at}") for at, (key, part) in enumerate(value.items())
                }
            }
        if isinstance(value, tuple | list):
            return [encoded(part, f"{name}/{at}") for at, part in enumerate(value)]
        if isinstance(value, float) and not np.isfinite(value):
            return {"number": str(value)}
        return value.item() if isinstance(value, np.generic) else value

    manifest = {
        "format": FORMAT_VERSION,
        "written_by": writer,
        "model": encoded(root, "model"),
    }
    return members | {_MANIFEST: json.dumps(manifest, indent=1).encode()}


def load(root: type[Root], path: str | os.PathLike[str], parts: Sequence[type | None]) -> Root:
    """Read what `save` wrote. Only `root`, `parts` and the dataclasses in their annotations are built."""
    try:
        with zipfile.ZipFile(Path(path).expanduser()) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise InputError(f"{path}: it unpacks to over 2 GB, the limit for a model: check the file")
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] > FORMAT_VERSION:
                raise InputError(
                    f"{path}: it has model format {manifest['format']}, and this version reads up to"
                    f" {FORMAT_VERSION}: upgrade curvesift"
                )
            for version in range(manifest["format"], FORMAT_VERSION):
                _MIGRATIONS[version](manifest["model"]["fields"])
            model = _decoded(manifest["model"], archive, _dataclasses_in([root, *parts], {}))
            if not isinstance(model, root):
                raise TypeError(type(model))
            return model
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(
            f"{path}: {error.strerror}: name a file that `curvesift train` wrote, or one of"
            f" {', '.join(BUILT_IN)}"
        ) from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(
            f"{path}: it is damaged, or not a curvesift model: name the model first, or train it again"
        ) from error


def _decoded(value: Any, archive: zipfile.ZipFile, types: Mapping[str, type]) -> Any:
    match value:
        case list():
            return tuple(_decoded(part, archive, types) for part in value)
        case {"type": name, "fields": fields}:
            return types[name](**_decoded({"mapping": fields}, archive, types))
        case {"mapping": dict(parts)}:
            return {key: _decoded(part, archive, types) for key, part in parts.items()}
        case {"array": name}:
            return np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
        case {"bytes": name}:
            return archive.read(name)
        case {"number": text}:
            return float(text)
        case dict():
            raise ValueError(value)
    return value


def _dataclasses_in(hints: Sequence[object], found: dict[str, type]) -> dict[str, type]:
    for hint in hints:
        if isinstance(hint, type) and dataclasses.is_dataclass(hint) and hint.__name__ not in found:
            found[hint.__name__] = hint
            _dataclasses_in(list(typing.get_type_hints(hint).values()), found)
        _dataclasses_in(typing.get_args(hint), found)
    return found
