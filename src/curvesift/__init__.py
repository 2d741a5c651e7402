"""Classify astronomical light curves: photometry in; classes, probabilities and reasons out."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that a command imports only what it needs.
_HOMES = {
    "InputError": "errors",
    "LightCurves": "curves",
    "Photometry": "brightness",
    "set_threads": "threads",
    "read": "io.reading",
    "read_labels": "io.labels",
    "extract": "features.sets",
    "find_periods": "features.periods",
    "DistanceAnomaly": "distance.anomaly",
    "DistanceMetricClassifier": "distance.centroid",
    "EnsembleDistanceClassifier": "distance.ensemble",
    "ForwardSelector": "distance.selection",
    "LearnedDistanceClassifier": "distance.learned",
    "Model": "models.model",
    "load": "models.model",
    "evaluate": "analysis.evaluation",
    "explain": "analysis.explanation",
    "explore": "analysis.exploration",
    "study": "analysis.study",
    "train": "analysis.training",
    "Highlights": "analysis.highlights",
    "write_report": "report.writing",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "simulate":
        return import_module("curvesift.simulate")
    if name not in _HOMES:
        raise AttributeError(f"module 'curvesift' has no attribute {name!r}")
    return getattr(import_module(f"curvesift.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__", "simulate"]
