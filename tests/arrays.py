"""Curves from plain arrays."""

import curvesift as cs


def from_arrays(object_id, time, band, value, error, photometry=None, metadata=None):
    photometry = photometry or cs.Photometry()
    name = "flux" if photometry.kind == "flux" else "mag"
    table = {"object_id": object_id, "time": time, "band": band, name: value, f"{name}_err": error}
    return cs.read(
        table,
        metadata=metadata,
        zero_point=photometry.zero_point,
        difference=photometry.difference,
        level=False,
    )
