"""The demo: the whole path on a simulated survey."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from curvesift._utils.logs import log
from curvesift.errors import InputError

_TRAINING_STARS, _UNSEEN_STARS = 350, 210
_TABLES = ("training.csv", "labels.csv", "unseen.csv", "classes.csv")


def demo(*, output: Annotated[Path, Parameter(alias="-o")] = Path("curvesift-demo")) -> None:
    """Simulate a survey, train on it, and classify stars that the model has not seen.

    Parameters
    ----------
    output
        The folder for the curves, labels, model, classes and report.
    """
    from curvesift.analysis.inspection.survey_summary import Highlights
    from curvesift.analysis.training.train import train
    from curvesift.io.write import write_curves, write_table
    from curvesift.report.write import write_report
    from curvesift.simulate import variable_stars

    taken = [name for name in _TABLES if (output.expanduser() / name).exists()]
    if taken and not (output.expanduser() / "demo.curvesift").exists():
        raise InputError(f"{output}: the demo would replace its {taken[0]}: name another folder")
    known, unseen = variable_stars(_TRAINING_STARS, seed=1), variable_stars(_UNSEEN_STARS, seed=2)
    log.info(
        f"Simulated {_TRAINING_STARS} labelled stars and {_UNSEEN_STARS} more. The first run compiles, once."
    )

    model = train(known.curves, known.labels, model="distance")
    model.save(output / "demo.curvesift")
    write_curves(known.curves, output / "training.csv")
    write_table(known.labels, output / "labels.csv")
    write_curves(unseen.curves, output / "unseen.csv")
    classes = model.classify(unseen.curves)
    write_table(classes, output / "classes.csv")
    right = int((classes["class"] == unseen.labels["label"]).sum())
    print(f"Cross-validated macro-F1 on the simulated training stars: {model.scores['macro_f1']:.3f}")
    print(f"Accuracy on unseen simulated stars: {right / _UNSEEN_STARS:.3f} ({right} of {_UNSEEN_STARS})")
    print(f"The curves, the model and the classes are in {output}")
    print(f"Open the report: {write_report(Highlights.of(classes, unseen.curves), output / 'report.html')}")
