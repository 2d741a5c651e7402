"""Downloading PLAsTiCC from Zenodo, and ZTF light curves from IRSA."""

import functools
import hashlib
import json
import logging
import math
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import polars as pl

from curvesift._utils.logs import log
from curvesift._utils.progress import track
from curvesift._version import __version__
from curvesift.errors import InputError, option
from curvesift.io.files.atomic import atomic_path
from curvesift.io.files.open import open_table
from curvesift.io.surveys.formats import ZTF_BAD_IMAGE
from curvesift.io.surveys.metadata import metadata_of
from curvesift.io.write import table_suffix, write_table

try:
    import pooch
    import requests
except ImportError as error:
    raise InputError("downloading needs pooch: pip install 'curvesift[fetch]'") from error

PLASTICC_RECORD = 2539456
_WIDEST_RADIUS = 0.1667
_RETRIES = 3
_BACKOFF_SECONDS = 1.0
# To connect, and between bytes: IRSA can think for minutes.
_TIMEOUT_SECONDS = (20, 300)
# After so many positions in a row have failed, the service is taken to be down.
_MOST_FAILURES = 5

Position = tuple[str, float, float]


class _Retry(requests.adapters.Retry):
    """Waits as long as `Retry-After` asks, after the last attempt too, since another request may follow."""

    def increment(self, *arguments: Any, **keywords: Any) -> Any:
        if (response := keywords.get("response")) and (seconds := self.get_retry_after(response)):
            log.info(f"The server asks for a pause of {seconds:,.0f} seconds.")
            if not self.total:
                self.sleep_for_retry(response)
        return super().increment(*arguments, **keywords)


@contextmanager
def _session() -> Iterator[requests.Session]:
    busy = (429, 500, 502, 503, 504)
    retry = _Retry(_RETRIES, backoff_factor=_BACKOFF_SECONDS, status_forcelist=busy)
    with requests.Session() as session:
        session.headers["User-Agent"] = f"curvesift/{__version__}"
        for scheme in ("http://", "https://"):
            session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
        yield session


def _get(session: requests.Session, url: str) -> bytes:
    response = session.get(url, timeout=_TIMEOUT_SECONDS)
    response.raise_for_status()
    return response.content


def _download(session: requests.Session, url: str, path: str, registry: object) -> None:
    with session.get(url, timeout=_TIMEOUT_SECONDS, stream=True) as response, Path(path).open("wb") as file:
        response.raise_for_status()
        file.writelines(response.iter_content(1 << 20))


def fetch_plasticc(folder: Path, server: str, test: bool) -> list[Path]:
    """The training set's files, or the test set's, checked against the record's checksums.

    A file that is in the folder already, and whole, is not fetched again.
    """
    folder = folder.expanduser()
    record, listing = f"{server.rstrip('/')}/api/records/{PLASTICC_RECORD}", folder / ".record.json"
    if not listing.exists():
        with _session() as session:
            answer = _get(session, record)
        try:
            checksums = {file["key"]: file["checksum"] for file in json.loads(answer)["files"]}
        except (ValueError, KeyError, TypeError) as error:
            raise OSError(f"{record} did not answer with a list of files: try again later") from error
        with atomic_path(listing) as temporary:
            temporary.write_text(json.dumps(checksums))
    wanted = {
        name: checksum
        for name, checksum in sorted(json.loads(listing.read_text()).items())
        if name.startswith("plasticc_test_" if test else "plasticc_train_") and Path(name).name == name
    }
    if not wanted:
        listing.unlink()
        raise OSError(f"{record} lists none of PLAsTiCC's files: check the address")
    urls = {name: f"{record}/files/{name}/content" for name in wanted}
    registry = pooch.create(folder, "", registry=wanted, urls=urls, retry_if_failed=_RETRIES)
    pooch.get_logger().setLevel(logging.WARNING)
    with _session() as session, track("Downloading", len(wanted), "files") as advance:
        for name in wanted:
            try:
                registry.fetch(name, downloader=functools.partial(_download, session))
            except ValueError as error:
                raise OSError(f"{urls[name]} does not match its checksum: try again later") from error
            advance(1)
    return [folder / name for name in wanted]


def read_positions(path: str) -> list[Position]:
    """Each object's id, right ascension and declination, in degrees."""
    columns = metadata_of(open_table(path), {})
    if not {"ra", "dec"} <= columns.keys():
        raise InputError(f"{path}: it has no columns ra and dec: give both, in degrees")
    ra, dec = (columns[name].to_numpy().tolist() for name in ("ra", "dec"))
    return list(zip(columns["object_id"].cast(pl.String), ra, dec, strict=True))


def fetch_ztf(positions: Sequence[Position], output: Path, server: str, radius: float) -> Mapping[str, str]:
    """Write IRSA's rows for these positions as one table, and return why any position failed.

    Answers are kept beside the output until all have come, so that a second run asks only for the rest.
    """
    table_suffix(output)
    if not 0 < radius <= _WIDEST_RADIUS:
        raise InputError(f"a radius of {radius} is outside IRSA's range: give up to {_WIDEST_RADIUS} degrees")
    for name, ra, dec in positions:
        if not (0 <= ra <= 360 and -90 <= dec <= 90 and math.isfinite(ra + dec)):
            raise InputError(f"{name} is at {ra}, {dec}, which is not on the sky: give decimal degrees")
    kept, frames, failed, in_a_row = output.with_name(f".{output.name}.work"), [], {}, 0
    with _session() as session, track("Downloading", len(positions), "positions") as advance:
        for name, ra, dec in positions:
            query = {
                "POS": f"CIRCLE {ra} {dec} {radius}",
                "BAD_CATFLAGS_MASK": ZTF_BAD_IMAGE,
                "FORMAT": "CSV",
            }
            url = f"{server.rstrip('/')}/cgi-bin/ZTF/nph_light_curves?{urlencode(query, quote_via=quote)}"
            try:
                if in_a_row >= _MOST_FAILURES:
                    raise OSError("not asked, as the service seems to be down")
                frames.append(_answer(session, url, kept).select(pl.lit(name).alias("object_id"), pl.all()))
                in_a_row = 0
            except OSError as error:
                failed[name], in_a_row = " ".join(str(error).split())[:200], in_a_row + 1
            advance(1)
    if not frames and failed:
        raise OSError(f"{server} gave no light curve: {next(iter(failed.values()))}")
    if empty := sum(not len(frame) for frame in frames):
        log.warning(f"{empty:,} of {len(positions):,} positions have no ZTF light curve within {radius}°.")
    if empty < len(frames):
        write_table(pl.concat([frame for frame in frames if len(frame)], how="diagonal_relaxed"), output)
    if not failed:
        shutil.rmtree(kept, ignore_errors=True)
    if empty == len(frames) and not failed:
        raise InputError(f"ZTF has no light curve there: check the positions, or widen {option('radius')}")
    return failed


def _answer(session: requests.Session, url: str, kept: Path) -> pl.DataFrame:
    saved = kept / hashlib.sha256(url.encode()).hexdigest()[:24]
    text = saved.read_bytes() if saved.exists() else _get(session, url)
    # IRSA reports a bad query in a page of its own, with the status 200.
    if not text.startswith(b"oid,"):
        raise OSError(f"the answer is no light curve: {text[:120].decode(errors='replace')!r}")
    try:
        frame = pl.read_csv(text, infer_schema_length=None, null_values="null")
    except pl.exceptions.PolarsError as error:
        raise OSError("the answer is a damaged table") from error
    with atomic_path(saved) as temporary:
        temporary.write_bytes(text)
    return frame
