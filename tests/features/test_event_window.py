import numpy as np

from curvesift.features.event_window import find_events
from curvesift.photometry import Photometry
from tests.arrays import from_arrays


def test_a_bright_but_noisy_point_is_not_the_event():
    time, flux, error = [0.0, 250, 260, 270, 280], [1.0, 50, 100, 900, 60], [2.0, 2, 2, 600, 2]
    columns = map(np.array, ([1] * 5, 59000 + np.array(time), list("grgrg"), flux, error))
    events = find_events(from_arrays(*columns, photometry=Photometry("flux", 27.5, True)))
    assert (events.anchor[0], events.scale[0]) == (59260, 100)
    assert events.time.tolist() == [-10, 0, 10, 20]
