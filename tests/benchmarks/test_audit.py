import numpy as np
import pytest

from benchmarks import audit as benchmark
from irbl_lib import audit
from irbl_lib._audit import _suspects as suspects
from irbl_lib._audit._rates import noise_rates
from irbl_lib.experiments.grid._dataset import Dataset


def test_it_measures_what_audit_reports(biquality_data):
    X, y, trusted, _ = biquality_data(n=300)
    report, rng = audit(X, y, trusted, "linear", 0), np.random.default_rng(0)
    proba, labels = benchmark.predict(X, y, trusted, rng)
    assert noise_rates(proba, labels, rng)[0] == pytest.approx(report.noise_rates.to_numpy())
    assert audit(X, y, trusted, random_state=0).noise_rates.equals(report.noise_rates)
    odds = suspects.doubt(suspects.posterior(proba.best[~trusted], y[~trusted]), y[~trusted])
    assert np.flatnonzero(~trusted)[np.argsort(-odds)].tolist() == report.suspects.index.tolist()


def test_coverage_fails_where_no_method_could_succeed():
    assert benchmark.cover(benchmark.World("ncar", runs=3))["coverage"] > 0.8
    assert benchmark.cover(benchmark.World("plausible", runs=3))["coverage"] < 0.5


def test_a_rival_is_scored_by_how_low_it_rates_the_wrong_labels(monkeypatch):
    monkeypatch.setattr(benchmark, "QUALITIES", (0.6,))
    data = Dataset.load("breast")

    def oracle(given, proba, **options):
        return (given == data.y).astype(float)

    rows = list(benchmark.rank(data, 1, oracle))
    assert [row["cleanlab"] for row in rows] == [1, 1, 1]
    assert all(0.95 < row["audit"] < 1 for row in rows)
