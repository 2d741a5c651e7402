"""Telling a file's kind, and opening the kinds that are read whole."""

import io
import re
import tarfile
import zipfile
from collections.abc import Iterator

import pyarrow as pa

from curvesift.errors import InputError
from curvesift.io.files import records
from curvesift.io.files.paths import is_data

# A file's kind by its first bytes, whatever it is called; anything else is a text table.
_SIGNATURES = re.compile(
    rb"(?P<parquet>PAR1)|(?P<arrow>ARROW1)|(?P<fits>SIMPLE  =)|(?P<avro>Obj\x01)|(?P<zip>PK\x03\x04)"
    rb"|(?P<tar>(?s:.{257})ustar)|(?:\xef\xbb\xbf)?\s*(?:(?P<html>(?i:<!doctype html|<html))"
    rb"|(?P<votable><\?xml|<VOTABLE)|(?P<json>\{\s*\"|\[\s*[\[{\]])|(?P<ecsv># %ECSV)"
    rb"|(?P<ipac>(?:\\.*\s+)*\|.*\|\s*\n\|\s*(?:long|int|double|float|char|real|[ildrc])\s*\|))"
)


def kind_of(head: bytes) -> str:
    if found := _SIGNATURES.match(head):
        # Gaia writes its lists of booleans as strings, which astropy would read as all true.
        return "text" if found.lastgroup == "ecsv" and b"subtype:" in head else str(found.lastgroup)
    return "snana" if b"\nVARLIST:" in head[:20_000] else "text"


def members(data: bytes, kind: str) -> Iterator[tuple[str, bytes]]:
    """The name and content of each data file in a zip or tar archive."""
    if kind == "zip":
        with zipfile.ZipFile(io.BytesIO(data)) as zipped:
            names = [member.filename for member in zipped.infolist() if not member.is_dir()]
            if "[Content_Types].xml" in names:
                raise InputError("it is a spreadsheet: save it as CSV")
            if "model.json" in names:
                raise InputError(
                    "it is a model, not a table: only classify and explain take one, before INPUT"
                )
            yield from ((name, zipped.read(name)) for name in names if is_data(name))
    else:
        with tarfile.open(fileobj=io.BytesIO(data)) as archive:
            for member in archive:
                if member.isfile() and is_data(member.name) and (file := archive.extractfile(member)):
                    yield member.name.removeprefix("./"), file.read()


def whole_table(data: bytes, kind: str, path: str) -> pa.Table:
    """The table of a file that is neither text, Parquet nor an archive."""
    match kind:
        case "arrow":
            return pa.ipc.open_file(data).read_all()
        case "avro":
            return records.read_avro(data)
        case "json":
            return records.read_json(data)
        case "snana":
            return records.read_snana_text(data)
        case "html":
            raise InputError(
                "it is a web page, perhaps an archive's error message: download the table itself"
            )
    from curvesift.io.files.astropy_tables import read_fits, read_table

    return read_fits(data, path) if kind == "fits" else read_table(data, kind)
