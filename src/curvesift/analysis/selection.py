"""Samples of a stated purity, from a table that `classify` wrote."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from curvesift._utils.logs import log
from curvesift._utils.text import count_of, listed
from curvesift.errors import InputError, option
from curvesift.io.options import PathLike, TableLike
from curvesift.io.read import read_table
from curvesift.models.answers import UNCERTAIN
from curvesift.models.feature_matrix import USABLE
from curvesift.models.load import as_model
from curvesift.models.model import Model

_FEWEST_FOR_A_MIX, _MOST_FOR_A_MIX = 30, 200_000
# Every class starts with this many objects, so that none is ruled out for lack of sure members.
_PSEUDO_COUNT, _STEPS, _SETTLED = 0.5, 2000, 1e-6
# A share is poorly known if its standard error is over this, and over half of the share.
_LOOSE = 0.05
# The expected purity must clear the goal by this many of its own standard deviations.
_MARGIN = 0.75
# No object is taken that is likelier wrong than right, however much room the purity leaves.
_LEAST_CHANCE, _SURELY = 0.5, 0.9


@dataclass(frozen=True, repr=False)
class Selection:
    """What `curvesift.select` gives.

    Attributes
    ----------
    table
        The selected rows. `class` and `probability` are those under the mix.
    classes
        For each `class`: its `share` of the table with `share_err`, the number `selected`, their lowest
        `probability`, and the `purity` and `completeness` to expect.
    objects
        How many objects of the whole table have a class.
    """

    table: pl.DataFrame
    classes: pl.DataFrame
    objects: int

    def __repr__(self) -> str:
        return f"<Selection: {count_of(len(self.table), 'object')}>\n{self.classes}"


def select(
    model: Model | PathLike,
    table: TableLike,
    *,
    purity: float = 0.95,
    mix: Mapping[str, float] | Mapping[int, float] | None = None,
) -> Selection:
    """Take the largest sample of each class that has this purity.

    A model's probabilities assume its own mix of classes. The table's mix is estimated by expectation
    maximisation, and the probabilities are corrected to it. Unfamiliar objects are never selected.

    Parameters
    ----------
    model
        The model that classified the table, or its file or name.
    table
        All that `classify` wrote, as a frame, a file or a folder. A cut on it would bias the mix.
    purity
        The share of each sample that should be right.
    mix
        How common each class is, as counts or fractions, in place of the estimate. Others are absent.
    """
    if not 0 < purity < 1:
        raise InputError(f"{option('purity', purity)}: give a share between 0 and 1, such as 0.95")
    model, table = as_model(model), read_table(table)
    wanted = [f"p_{name}" for name in model.classes]
    if set(wanted) != {name for name in table.columns if name.startswith("p_")} or "status" not in table:
        raise InputError("the table's columns are not those that this model writes: classify with it first")
    probabilities = np.column_stack([table[name].cast(pl.Float64).to_numpy() for name in wanted])
    status = table["status"].to_numpy()
    # The mix may settle a doubt that was only between classes.
    eligible = (status == USABLE) | (
        (status == UNCERTAIN) & (probabilities.max(axis=1) < model.uncertain_below)
    )
    answered = np.flatnonzero(~np.isnan(probabilities).any(axis=1))
    if not len(answered):
        raise InputError("no object in the table has a class, so there is nothing to select from")
    if left := int(len(table) - eligible.sum()):
        log.info(
            f"Not selected: {count_of(left, 'object')} with no class, or with a doubt that no mix settles."
        )
    likelihoods = model.class_likelihoods.of(probabilities[answered])
    shares, errors = _estimated_mix(likelihoods, model) if mix is None else (_given_mix(mix, model), np.nan)
    if "probability" in table:
        log.warning("This table was selected already, which biases the mix: give all that classify wrote.")
    # An object that is surely of a class which the mix leaves out must not be forced into another.
    foreign = (probabilities[answered] @ (shares == 0) > _SURELY) & eligible[answered]
    if foreign.any():
        eligible[answered[foreign]] = False
        log.warning(
            f"Not selected: {count_of(int(foreign.sum()), 'object')} of classes that {option('mix')} leaves"
            " out. The purities hold only if it names every class that is present."
        )
    posterior = likelihoods * shares + 1e-300
    posterior /= posterior.sum(axis=1, keepdims=True)
    best, chance = posterior.argmax(axis=1), posterior.max(axis=1)

    samples = [
        _purest(
            np.flatnonzero((best == code) & eligible[answered] & (chance > _LEAST_CHANCE)), chance, purity
        )
        for code in range(len(shares))
    ]
    right = np.array([chance[rows].sum() for rows in samples])
    sizes, rows = np.array([len(one) for one in samples]), np.sort(np.concatenate(samples))
    classes = {
        "class": model.classes,
        "share": shares,
        "share_err": errors,
        "selected": sizes,
        "probability": np.array([chance[one].min() if len(one) else np.nan for one in samples]),
        "purity": np.where(sizes > 0, right / np.maximum(sizes, 1), np.nan),
        "completeness": right / posterior.sum(axis=0),
    }
    chosen = table[answered[rows]].with_columns(pl.Series("class", model.classes).gather(best[rows]))
    chosen = chosen.drop("probability", strict=False)
    chosen.insert_column(chosen.get_column_index("class") + 1, pl.Series("probability", chance[rows]))
    return Selection(chosen, pl.DataFrame(classes).fill_nan(None), len(answered))


def _purest(rows: np.ndarray, chance: np.ndarray, purity: float) -> np.ndarray:
    rows = rows[np.argsort(-chance[rows], kind="stable")]
    right, variance = np.cumsum(chance[rows]), np.cumsum(chance[rows] * (1 - chance[rows]))
    pure = np.flatnonzero(right - _MARGIN * np.sqrt(variance) >= purity * np.arange(1, len(rows) + 1))
    return rows[: pure[-1] + 1 if len(pure) else 0]


def _given_mix(mix: Mapping[str, float] | Mapping[int, float], model: Model) -> np.ndarray:
    given = {str(name): share for name, share in mix.items()}
    if strange := given.keys() - set(model.classes):
        raise InputError(f"the model has no class {listed(sorted(strange))}: check {option('mix')}")
    shares = np.array([given.get(name, 0.0) for name in model.classes], float)
    if not (np.all((shares >= 0) & (shares < np.inf)) and np.count_nonzero(shares) > 1):
        raise InputError(
            f"{option('mix')} needs a positive count or share for each class that is present, and two at"
            " least"
        )
    return shares / shares.sum()


def _estimated_mix(likelihoods: np.ndarray, model: Model) -> tuple[np.ndarray, np.ndarray]:
    """The shares of most likelihood (Saerens et al. 2002), and their standard errors."""
    count, classes = likelihoods.shape
    if count < _FEWEST_FOR_A_MIX:
        log.warning(
            f"The mix of classes cannot be estimated from {count_of(count, 'object')}, so equal shares are"
            f" assumed, and the purities hold only for those: give {option('mix')}."
        )
        return np.full(classes, 1 / classes), np.full(classes, np.nan)
    sample, shares = likelihoods[:: 1 + count // _MOST_FOR_A_MIX], np.full(classes, 1 / classes)
    for _ in range(_STEPS):
        members = shares * ((1 / (sample @ shares)) @ sample) + _PSEUDO_COUNT
        shares, before = members / members.sum(), shares
        if np.abs(shares - before).max() < _SETTLED:
            break
    slopes = sample / (sample @ shares)[:, None]
    covariance = np.linalg.inv(slopes.T @ slopes + np.diag(_PSEUDO_COUNT / shares**2))
    # The shares must sum to 1.
    errors = np.sqrt(np.maximum(covariance.diagonal() - covariance.sum(axis=1) ** 2 / covariance.sum(), 0))
    if loose := [model.classes[at] for at in np.flatnonzero(errors > np.maximum(_LOOSE, shares / 2))]:
        log.warning(
            f"The shares of {listed(loose)} cannot be estimated well: the model hardly tells them apart in"
            " this"
            f" table. Doubt their purities, or give {option('mix')}."
        )
    return shares, errors
