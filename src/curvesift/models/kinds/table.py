"""The kinds of model, by name."""

from curvesift.errors import InputError, option
from curvesift.models.kinds.base import Kind
from curvesift.models.kinds.boosted import Boosted
from curvesift.models.kinds.distance import Centroid, Learned
from curvesift.models.kinds.ensemble import Ensemble
from curvesift.models.kinds.few_shot import FewShot
from curvesift.models.kinds.forest import RandomForest

KINDS: dict[str, Kind] = {
    "centroid": Centroid(),
    "distance": Learned(),
    "boosted": Boosted(),
    "ensemble": Ensemble(),
    "few-shot": FewShot(),
    "forest": RandomForest(),
}


def check_saved(name: str) -> None:
    if name in KINDS and KINDS[name].saved_as is None:
        raise InputError(
            f"a {name} is only for comparison and is not saved: choose another {option('model')}"
        )
