"""The command that says why one object got its class."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from curvesift.cli.options import Inputs, ModelName, Reading, page_writer

if TYPE_CHECKING:
    from curvesift.analysis.inspection.explain import ObjectExplanation

_REASONS_PRINTED = 6


def explain(
    model: ModelName,
    inputs: Inputs,
    /,
    *,
    object_id: Annotated[str | None, Parameter(name="--object", allow_leading_hyphen=True)] = None,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    reading: Reading = Reading(),
) -> None:
    """Show why one object got its class.

    Parameters
    ----------
    object_id
        The object's id. It can be left out if the input holds only one.
    output
        A page (.html) or one picture (.png, .pdf or .svg). Without it, a short version is printed.
    """
    from curvesift.analysis.inspection import explain as explanation
    from curvesift.io.read import read_input
    from curvesift.models.load import load

    write_page = page_writer(output, "explain")
    found = explanation.explain(load(model), read_input(inputs, **reading.keywords()), object_id)
    write_page(found)
    if not output:
        _print(found)


def _print(found: "ObjectExplanation") -> None:
    print(found.verdict)
    if not found.probabilities:
        return
    print(
        f"It is more anomalous than {found.anomaly:.1%} of the training objects; its status is"
        f" {found.status}."
    )
    if found.doubt:
        print(found.doubt)
    print(f"\nThe features that decided, with their evidence in {found.evidence_unit}:")
    for reason in found.deciding(_REASONS_PRINTED):
        feature = reason.feature
        print(f"\n  {feature.name} = {reason.quantity}: {abs(reason.evidence):.2f} for {reason.favours}")
        if feature.meaning != feature.name:
            print(f"    {feature.meaning}")
        print(f"    {reason.comparison}")
