"""The command that takes pure samples from a table of classes."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from curvesift._utils.logs import log
from curvesift._utils.text import count_of
from curvesift.cli.console import print_table
from curvesift.cli.options import ModelName, Repeated, class_numbers


def select(
    model: ModelName,
    table: str,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    purity: float = 0.95,
    mix: Repeated = (),
) -> None:
    """Take the largest sample of each class that has a given purity.

    Parameters
    ----------
    table
        All that `curvesift classify` wrote with this model.
    output
        The table of the selected rows. Without it, only the counts are printed.
    purity
        The share of each sample that should be right.
    mix
        How common a class is, as in RRab=500, in place of the estimate. Give one for each class present.
    """
    from curvesift.analysis import selection
    from curvesift.analysis.catalogue import write_table
    from curvesift.io.files.paths import check_apart
    from curvesift.io.write import table_suffix
    from curvesift.models.load import load

    if output:
        table_suffix(output)
        check_apart(str(output), [table, model])
    loaded = load(model)
    found = selection.select(
        loaded, table, purity=purity, mix=class_numbers(mix, "--mix", "RRab=500") or None
    )
    print("Purity and completeness are those to expect, if the objects are like the model's own.")
    print("The probability is the lowest that was taken. A class with no sure members has none selected.\n")
    objects = found.classes["share"] * found.objects
    print_table(
        found.classes.columns,
        [
            ["-" if cell is None else cell for cell in row]
            for row in found.classes.filter((objects >= 1) | (found.classes["selected"] > 0)).rows()
        ],
    )
    if output:
        write_table(found.table, output, model=loaded)
        log.info(f"Wrote {count_of(len(found.table), 'object')} to {output}.")
