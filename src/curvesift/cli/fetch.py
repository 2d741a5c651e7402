"""The commands that download public data."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from curvesift._utils.logs import log
from curvesift.cli.console import INCOMPLETE
from curvesift.errors import InputError

fetch = App(name="fetch", help="Download PLAsTiCC, or ZTF light curves.", sort_key=100)


@fetch.command
def plasticc(
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    test: bool = False,
    server: str = "https://zenodo.org",
) -> None:
    """Download PLAsTiCC from Zenodo, check it, and print the files' paths.

    Parameters
    ----------
    output
        The folder to keep the files in. The default is your cache folder.
    test
        Take the test set (about 7 GB) in place of the training set (about 22 MB).
    server
        Zenodo, or a mirror of it.
    """
    import platformdirs

    from curvesift.io.fetch import fetch_plasticc

    for path in fetch_plasticc(
        output or platformdirs.user_cache_path("curvesift") / "plasticc", server, test
    ):
        print(path)


@fetch.command
def ztf(
    positions: str | None = None,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    ra: float | None = None,
    dec: float | None = None,
    radius: float = 0.00028,
    server: str = "https://irsa.ipac.caltech.edu",
) -> int:
    """Download ZTF light curves from IRSA, for one position or a table of them.

    Parameters
    ----------
    positions
        A table with the columns object_id, ra and dec.
    output
        The table to write: .csv, .csv.gz or .parquet.
    ra
        One right ascension, in degrees.
    dec
        One declination, in degrees.
    radius
        Of the search, in degrees.
    server
        IRSA, or a mirror of it.
    """
    from curvesift.io.fetch import fetch_ztf, read_positions
    from curvesift.io.files.paths import check_apart

    if positions is not None and ra is None and dec is None:
        check_apart(str(output), [positions])
        wanted = read_positions(positions)
    elif positions is None and ra is not None and dec is not None:
        wanted = [(f"J{ra:09.5f}{dec:+09.5f}", ra, dec)]
    else:
        raise InputError("give either a table of positions, or both --ra and --dec")
    failed = fetch_ztf(wanted, output, server, radius)
    for name, reason in failed.items():
        log.warning(f"{name}: {reason}")
    if failed:
        log.warning(
            f"Incomplete: {len(failed):,} of {len(wanted):,} positions failed. Run again to fetch only those."
        )
        return INCOMPLETE
    log.info(f"Wrote {output}.")
    return 0
