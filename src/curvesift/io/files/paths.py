"""Paths and URLs: which files an input names, and opening them."""

import fnmatch
import functools
import glob
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from pyarrow import fs

from curvesift.bands import WAVELENGTHS, band_name
from curvesift.errors import InputError
from curvesift.io.files.raw_table import decoding, naming

COMPRESSIONS = {".gz": "gzip", ".tgz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_FORMAT_SUFFIX = re.compile(
    r"(?<=.)(\.(csv|tsv|txt|dat|time|lc|tbl|ecsv|xml|vot|fits?|jsonl?|avro|parquet|pq|arrow|feather|tar|zip"
    r"|mjd|dph|list|xlsx?|t?gz|bz2|zst))+$",
    re.IGNORECASE,
)
# Every other file of a folder is read.
_NOT_DATA = re.compile(
    r"[._].*|(readme|licen[cs]e|md5sum|checksum).*|.*(~|\.(md|rst|pdf|png|jpe?g|svg|html|py|ipynb|sh|log"
    r"|md5|sha256|readme|ignore|ya?ml|toml|curvesift|crc|properties)|_spec\.fits(\.gz)?)"
    # SNANA's list of files, and not SALT2's list of points.
    r"|.*(?-i:\.LIST)",
    re.IGNORECASE,
)
# ALeRCE's exports name the object only in the folder's name.
PARTS_OF_AN_OBJECT = ("detections", "non_detections", "forced_photometry")
# A run's parts; the empty file that marks them as not yet all; and its hidden work.
PART = re.compile(r"part-\d+-\d+\.parquet")
STAMP, UNFINISHED, WORK = "_run-", "-unfinished", ".work"
_HATS_PROPERTIES = ("hats.properties", "properties")


@dataclass(frozen=True)
class File:
    """A path or URL, with what tells whether it has changed."""

    path: str
    size: int
    modified: int | None


def is_url(path: str) -> bool:
    return "://" in path


def absolute(path: str) -> str:
    return path.rstrip("/") if is_url(path) else Path(path).expanduser().absolute().as_posix()


def files_at(output: str, paths: Iterable[str]) -> list[str]:
    """Those of the paths that writing to `output` would replace, under any spelling or link."""
    if is_url(output):
        return [path for path in paths if absolute(path) == absolute(output)]
    target = Path(absolute(output))
    if not target.is_file():
        return []
    local = (path for path in paths if not is_url(path))
    return [path for path in local if Path(absolute(path)).exists() and target.samefile(absolute(path))]


def check_apart(output: str | None, paths: Iterable[str]) -> None:
    """Refuse to write over a file that is read."""
    if output is not None and files_at(output, paths):
        raise InputError(f"{output}: it is the input too: write somewhere else")


def filesystem_of(path: str) -> tuple[fs.FileSystem, str]:
    """Arrow's own for the schemes that it knows, fsspec's for the others, and the path within it."""
    if not is_url(path):
        return fs.LocalFileSystem(), absolute(path)
    if path.partition("://")[0] in ("file", "s3", "gs", "gcs", "hdfs", "abfs", "abfss"):
        return fs.FileSystem.from_uri(path)
    try:
        import fsspec

        system, inner = fsspec.core.url_to_fs(path)
    except (ImportError, ValueError) as error:
        raise InputError(f"{path}: such a URL needs fsspec and its driver ({error}): install them") from error
    return fs.PyFileSystem(fs.FSSpecHandler(system)), inner


def compression_of(path: str) -> str | None:
    return COMPRESSIONS.get(os.path.splitext(path)[1].lower())  # noqa: PTH122 (thousands of calls)


def open_file(path: str) -> pa.NativeFile:
    """The bytes as they are stored, with random access."""
    if not is_url(path):
        return pa.OSFile(os.path.expanduser(path))  # noqa: PTH111 (thousands of calls)
    system, inner = filesystem_of(path)
    return system.open_input_file(inner)


def decompressed(stored: pa.NativeFile, path: str) -> pa.NativeFile:
    compression = compression_of(path)
    return pa.CompressedInputStream(stored, compression) if compression else stored


def read_bytes(path: str) -> bytes:
    with open_file(path) as stored:
        return decompressed(stored, path).read()


@functools.lru_cache(1 << 16)
def file_stem(path: str) -> str:
    """A file's name without the suffixes that tell its format; other dots may be part of an id."""
    return _FORMAT_SUFFIX.sub("", path.replace(os.sep, "/").rpartition("/")[2])


def folders_of(path: str) -> list[str]:
    return absolute(path).split("/")[:-1]


@functools.lru_cache(4096)
def is_band(name: str) -> bool:
    return band_name(name) in WAVELENGTHS


def namesakes(paths: Iterable[str]) -> dict[str, str]:
    """An id for each file whose name recurs in another folder, unless the folders are bands.

    It is the folder's name, then the file's if such folders hold files of several names.
    """
    by_stem = defaultdict(list)
    for path in paths:
        by_stem[file_stem(path)].append(path)
    ids, stems_in = {}, defaultdict(set)
    for stem, same in by_stem.items():
        if len(same) < 2 or stem in PARTS_OF_AN_OBJECT:
            continue
        homes = [tuple(each[:-1] if is_band(each[-1]) else each) for each in map(folders_of, same)]
        if (count := len(set(homes))) > 1:
            depth = next(depth for depth in itertools.count(1) if len({h[-depth:] for h in homes}) == count)
            for path, home in zip(same, homes, strict=True):
                ids[path] = "/".join(map(file_stem, home[-depth:]))
                stems_in[ids[path]].add(stem)
    several = any(len(stems) > 1 for stems in stems_in.values())
    return {path: f"{home}/{file_stem(path)}" if several else home for path, home in ids.items()}


def is_data(name: str) -> bool:
    """Whether a file at this path within a folder or archive is to be read."""
    *folders, last = name.removeprefix("./").split("/")
    return not _NOT_DATA.fullmatch(last) and not any(folder.startswith((".", "_")) for folder in folders)


def snana_half(path: str, half: str) -> str:
    """The path of the HEAD or the PHOT file of a SNANA pair; any other path as it is."""
    return re.sub(
        r"(?i)(head|phot)(?=\.fits(\.gz)?$)", lambda found: half if found[1].isupper() else half.lower(), path
    )


def files_of(inputs: Iterable[str | os.PathLike[str]], output: str | None = None) -> list[File]:
    """Every data file that these files, folders and globs name, once each. `output` may be unfinished."""
    found: dict[str, File] = {}
    for given in map(os.path.expanduser, inputs):
        with naming(given), decoding():
            files = sorted(_expanded(given), key=lambda file: file.path)
            if not files:
                raise InputError("no data file is there: check the path")
        found |= {file.path: file for file in files}
    if not found:
        raise InputError("no input was given: name a file, a folder or a glob")
    folders = {absolute(path).rpartition("/")[0] for path in found if PART.search(path)}
    for folder in folders - {output and absolute(output)}:
        _check_finished(folder)
    heads = {path for path in found if snana_half(path, "HEAD") == path}
    return [file for path, file in found.items() if path in heads or snana_half(path, "HEAD") not in heads]


def _check_finished(folder: str) -> None:
    system, inner = filesystem_of(folder)
    names = [info.base_name for info in system.get_file_info(fs.FileSelector(inner))]
    stamps = [name for name in names if name.startswith(STAMP) and not name.endswith("-parts")]
    # Version 0.1.0 marked an unfinished folder only by its work.
    if any(WORK in names or stamp.endswith(UNFINISHED) for stamp in stamps):
        raise InputError(
            f"{folder}: the run that writes it has not finished, so objects are missing: wait for it, or run"
            " its command again"
        )


def check_unchanged(files: Iterable[File]) -> None:
    """Refuse what was read of files that were changed, replaced or removed meanwhile."""
    for file in files:
        system, inner = filesystem_of(file.path)
        now = system.get_file_info(inner)
        # Object stores give a listing's times and a file's own to different precisions.
        slack = 10**9 if is_url(file.path) else 0
        if now.size != file.size or abs((now.mtime_ns or 0) - (file.modified or now.mtime_ns or 0)) > slack:
            raise InputError(f"{file.path}: it changed while it was read: run again when it is complete")


def _expanded(given: str) -> Iterator[File]:
    system, inner = filesystem_of(given)
    info = system.get_file_info(inner)
    if info.type == fs.FileType.File:
        yield File(given, info.size, info.mtime_ns)
    elif info.type == fs.FileType.Directory:
        yield from _folder(given.rstrip("/"))
    elif not glob.has_magic(given):
        raise FileNotFoundError
    elif is_url(given):
        root = re.split(r"[*?[]", given)[0].rpartition("/")[0]
        yield from (file for file in _folder(root) if fnmatch.fnmatchcase(file.path, given))
    else:
        for path in glob.glob(given, recursive=True):  # noqa: PTH207 (Path.glob takes no absolute pattern)
            yield from _expanded(path) if is_data(Path(path).name) else ()


def _folder(folder: str) -> Iterator[File]:
    system, inner = filesystem_of(folder)
    infos = system.get_file_info(fs.FileSelector(inner, recursive=True))
    names = {i.path[len(inner) :].lstrip("/"): i for i in infos if i.type == fs.FileType.File}
    # Of a HATS catalogue, only `dataset` is data; margins repeat its rows and indexes have none.
    catalogues = {
        name[: name.rfind("/") + 1]: read_bytes(f"{folder}/{name}")
        for name in names
        if name.rpartition("/")[2] in _HATS_PROPERTIES
    }
    auxiliary = re.compile(rb"dataproduct_type\s*=\s*(margin|index|association|map)")
    wanted = tuple(
        f"{root}dataset/Norder=" for root, text in catalogues.items() if not auxiliary.search(text)
    )
    roots = tuple(catalogues)
    for name, info in names.items():
        if name.startswith(wanted) if name.startswith(roots) else is_data(name):
            yield File(f"{folder}/{name}", info.size, info.mtime_ns)
