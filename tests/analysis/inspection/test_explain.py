from dataclasses import replace

import numpy as np
import pytest

import curvesift as cs
from curvesift._utils.text import percent
from curvesift.analysis.inspection.explain import Reason, Side
from curvesift.features.base import Feature
from curvesift.simulate import transients


@pytest.fixture(scope="module")
def table(stars):
    return cs.extract(stars.curves, "alerce")


@pytest.fixture(scope="module")
def models(stars, table):
    return {kind: cs.train(table, stars.labels, model=kind) for kind in ("distance", "centroid")}


@pytest.mark.parametrize("kind", ["distance", "centroid"])
def test_shares_sum_to_the_distances_and_agree_with_classify(models, table, kind):
    model = models[kind]
    distances = model.classifier.predictor.distances(model.inputs.measure(table).values)
    for answer, row in zip(model.classify(table)[:6].iter_rows(named=True), distances, strict=False):
        found = cs.explain(model, table, str(answer["object_id"]))
        assert found.probabilities == {name: answer[f"p_{name}"] for name in model.classes}
        assert (next(iter(found.probabilities)), found.anomaly) == (answer["class"], answer["anomaly"])
        totals = found.table().select("winner_share", "runner_up_share").sum().row(0)
        leading = [model.classes.index(name) for name in found.probabilities][:2]
        np.testing.assert_allclose(totals, row[leading], rtol=1e-6)


def test_boosted_evidence_is_the_log_odds_less_a_constant(star_model, stars):
    rests = {}
    for object_id in stars.curves.ids[:12]:
        found = cs.explain(star_model, stars.curves, object_id)
        (winner, first), (runner_up, second), _ = found.probabilities.items()
        rest = np.log(first / second) - sum(reason.evidence for reason in found.reasons)
        assert rest == pytest.approx(rests.setdefault((winner, runner_up), rest), abs=1e-3)
    assert len(rests) < 12


@pytest.mark.parametrize("kind", ["distance", "centroid", "boosted"])
def test_ranges_are_the_whole_classes_percentiles(models, star_model, stars, table, kind):
    found = cs.explain(models.get(kind, star_model), table, stars.curves.ids[0])
    reason = next(reason for reason in found.reasons if reason.feature.name == "Multiband_period")
    periods = table["Multiband_period"].filter(stars.labels["label"] == reason.winner.name)
    np.testing.assert_allclose(
        (reason.winner.low, reason.winner.high), np.percentile(periods, (16, 84)), rtol=0.03
    )
    assert reason.value == table["Multiband_period"][0]


def test_a_class_that_the_host_rules_out_is_not_explained_as_the_winner(models, table):
    model, first = models["distance"], table[:1]
    nearest, second, _ = cs.explain(model, first).probabilities
    possible = np.tile(np.array(model.classes) != nearest, (3, 1))
    found = cs.explain(replace(model, classifier=replace(model.classifier, possible=possible)), first)
    assert found.reasons[0].winner.name == second
    assert found.reasons[0].runner_up.name != nearest


def test_an_object_with_no_class_gets_its_reason(star_model, stars):
    star = stars.curves.slice(0, 1)
    found = cs.explain(star_model, star.keep_points(np.arange(len(star.time)) < 2))
    assert found.verdict.endswith("has no class: too few points.")
    assert not found.deciding()


def test_the_object_must_be_named_and_present(star_model, stars):
    with pytest.raises(cs.InputError, match="object_id="):
        cs.explain(star_model, stars.curves)
    with pytest.raises(cs.InputError, match="no object has the id 'absent'"):
        cs.explain(star_model, stars.curves, "absent")


@pytest.mark.parametrize(
    ("value", "circular", "words"),
    [
        (5.5, False, "typical of A (5 to 6); high for class 90 (1 to 2)"),
        (0.5, False, "low for A (5 to 6); low for class 90 (1 to 2)"),
        (1.5 + 2 * np.pi, True, "unusual for A (5 to 6); typical of class 90 (1 to 2)"),
        (np.nan, False, "A usually has 5 to 6; class 90 usually has 1 to 2"),
    ],
)
def test_a_reason_in_words(value, circular, words):
    sides = Side("A", 5, 6, 0), Side("90", 1, 2, 0)
    assert Reason(Feature("x", "", "", circular), value, 1, *sides).comparison == words


def test_probabilities_are_not_rounded_to_certainty():
    assert [percent(p) for p in (0.99999, 0.5, 1e-9)] == [">99.9%", "50.0%", "<0.1%"]


def test_typical_ranges_are_of_the_objects_and_not_of_their_augmented_copies():
    survey = transients(40, bands=("g", "r"), points=40)
    plain, copied = (
        cs.train(survey.curves, survey.labels, features="aggregates", model="boosted", copies=copies)
        for copies in (0, 2)
    )
    np.testing.assert_array_equal(plain.typical, copied.typical)
