from benchmarks import audit as benchmark
from irbl_lib.experiments.grid._dataset import Dataset


def test_the_first_sheet_covers_errors_that_no_column_shows():
    assert benchmark.cover(benchmark.World("plausible", runs=40))["coverage"] > 0.85


def test_a_rival_is_scored_by_how_low_it_rates_the_wrong_labels(monkeypatch):
    monkeypatch.setattr(benchmark, "QUALITIES", (0.6,))
    data = Dataset.load("breast")

    def oracle(given, proba, **options):
        return (given == data.y).astype(float)

    rows = list(benchmark.rank(data, 1, oracle))
    assert [row["cleanlab"] for row in rows] == [1, 1, 1]
    assert all(0.95 < row["audit"] < 1 for row in rows)
