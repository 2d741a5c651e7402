import numpy as np

from curvesift.models.kinds import boosted_fit


def test_boosting_in_stages_scores_as_well_and_gives_one_booster(monkeypatch):
    random = np.random.default_rng(7)
    codes = random.choice(3, 6000, p=[0.7, 0.2, 0.1])
    X = random.normal(size=(6000, 5)) + 2.5 * np.eye(5)[codes]
    X[random.random(X.shape) < 0.05] = np.nan

    def fitted():
        trees = boosted_fit.fit_boosted(
            X[:3000], codes[:3000], np.ones(3000), np.arange(3000), [{"rounds": 40}]
        )
        return trees, -np.log(trees.probabilities(X[3000:])[np.arange(3000), codes[3000:]]).mean()

    _, whole = fitted()
    monkeypatch.setattr(boosted_fit, "_FEWEST_SAMPLED", 500)
    trees, staged = fitted()
    assert whole != staged < 1.1 * whole
    assert len(trees.starts) - 1 == 3 * trees.parameters["rounds"]
    np.testing.assert_allclose(trees.contributions(X[3]).sum(axis=1), trees.margins(X[3:4])[0], atol=1e-4)
