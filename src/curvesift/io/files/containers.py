"""Telling a file's kind, and opening the kinds that are read whole."""

import csv
import io
import re
import tarfile
import zipfile

import pyarrow as pa

from curvesift.errors import InputError
from curvesift.io.files import records
from curvesift.io.files.paths import file_stem, is_data
from curvesift.io.files.rubin_packets import packet_record
from curvesift.io.files.unpacking import Allowance

# A file's kind by its first bytes, whatever it is called; anything else is a text table.
_SIGNATURES = re.compile(
    rb"(?P<parquet>PAR1)|(?P<arrow>ARROW1)|(?P<fits>SIMPLE  =)|(?P<avro>Obj\x01)|(?P<zip>PK\x03\x04)"
    rb"|(?P<packet>\0\0\0[\x02-\x07])|(?P<excel>\xd0\xcf\x11\xe0)"
    rb"|(?P<tar>(?s:.{257})ustar)|(?:\xef\xbb\xbf)?\s*(?:(?P<html>(?i:<!doctype html|<html))"
    rb"|(?P<votable><\?xml|<VOTABLE)|(?P<json>\{\s*\"|\[\s*[\[{\]])|(?P<ecsv># %ECSV)"
    rb"|(?P<ipac>(?:\\.*\s+)*\|.*\|\s*\n\|\s*(?:long|int|double|float|char|real|[ildrc])\s*\|))"
)


def kind_of(head: bytes) -> str:
    if found := _SIGNATURES.match(head):
        # Gaia writes its lists of booleans as strings, which astropy would read as all true.
        return "text" if found.lastgroup == "ecsv" and b"subtype:" in head else str(found.lastgroup)
    return "snana" if b"\nVARLIST:" in head[:20_000] else "text"


def members(data: bytes, kind: str, path: str, allowance: Allowance) -> dict[str, bytes]:
    """The path and content of each data file in a zip or tar archive, or of each sheet of a workbook."""
    if kind == "excel":
        return _sheets(data, path)
    if kind == "zip":
        with zipfile.ZipFile(io.BytesIO(data)) as zipped:
            names = [member.filename for member in zipped.infolist() if not member.is_dir()]
            allowance.spend(size := sum(member.file_size for member in zipped.infolist()))
            allowance.hold(size)
            if "xl/workbook.xml" in names:
                return _sheets(data, path)
            if "model.json" in names:
                raise InputError(
                    "it is a model, not a table: only classify and explain take one, before INPUT"
                )
            return {f"{path}/{name}": zipped.read(name) for name in names if is_data(name)}
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        found = [member for member in archive if member.isfile() and is_data(member.name)]
        allowance.spend(sum(member.size for member in found if member.issparse()))
        files = {member.name.removeprefix("./"): archive.extractfile(member) for member in found}
        return {f"{path}/{name}": file.read() for name, file in files.items() if file}


def _sheets(data: bytes, path: str) -> dict[str, bytes]:
    """As text, so that a title above the header is found as in any other table."""
    from python_calamine import CalamineWorkbook

    workbook, sheets = CalamineWorkbook.from_filelike(io.BytesIO(data)), {}
    for name in workbook.sheet_names:
        csv.writer(text := io.StringIO()).writerows(
            workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
        )
        if text.getvalue():
            sheets[f"{path}/{file_stem(path)}.{name}"] = text.getvalue().encode()
    return sheets if len(sheets) > 1 else {path: b"".join(sheets.values())}


def whole_table(data: bytes, kind: str, path: str) -> pa.Table:
    """The table of a file that is neither text, Parquet nor an archive."""
    match kind:
        case "arrow":
            return pa.ipc.open_file(data).read_all()
        case "avro":
            return records.read_avro(data)
        case "packet":
            return records.table_of_records([packet_record(data)])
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
