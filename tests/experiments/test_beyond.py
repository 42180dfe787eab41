"""The studies beyond the IRBL paper still compute what is stored, on their smallest sets."""

from dataclasses import replace
from pathlib import Path

import pytest
import sklearn

from irbl_lib.experiments import (
    Options,
    learners,
    read_runs,
    run_grid,
    study_grid,
    why_irbl,
)
from irbl_lib.experiments._output import read_manifest
from irbl_lib.experiments.grid._stale import stale_parts

RESULTS = Path(__file__).parents[2] / "notebooks/results"


def assert_as_stored(fresh, folder):
    """But for the methods that the library has since declared to compute otherwise."""
    manifest = read_manifest(folder)
    stale = stale_parts(manifest["versions"]["irbl_lib"], manifest["settings"]["parts"])
    fresh = fresh[~("method " + fresh["method"]).isin(stale)]
    both = fresh.merge(read_runs(folder), on=list(fresh.columns[:7]))
    assert len(both) == len(fresh)
    gap = (both["accuracy_x"] - both["accuracy_y"]).groupby(both["method"]).mean()
    assert gap.abs().max() < 0.01


def test_why_irbl_gives_its_stored_results(tmp_path):
    why_irbl.reproduce(tmp_path, Options(datasets=("diabetes",), seeds=1))
    stored = sorted(path.parent for path in (RESULTS / "why-irbl").glob("*/runs.csv"))
    assert len(stored) == 4
    for folder in stored:
        assert_as_stored(read_runs(tmp_path / folder.name), folder)


@pytest.mark.filterwarnings("ignore:No best-epoch score")
@pytest.mark.parametrize("name", learners.read(RESULTS / "learners"))
def test_each_learner_gives_its_stored_results(name):
    folder = RESULTS / "learners" / name
    is_as_made = read_manifest(folder)["versions"]["scikit-learn"] == sklearn.__version__
    if name in ("forest", "boosting") and not is_as_made:
        pytest.skip("other versions of scikit-learn grow other trees from one seed")
    stored = read_manifest(folder)["data"]
    grid = study_grid(f"learners/{name}", ["diabetes" if "diabetes" in stored else "spam"])
    grid = replace(grid, noises={"ncar": grid.noises["ncar"]}, q=[0.6])
    assert_as_stored(run_grid(grid, progress=False), folder)
