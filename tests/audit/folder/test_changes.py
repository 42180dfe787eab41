"""A table that changes between rounds."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irbl_lib._audit._folder import _cohorts, _keys


def notes(report):
    return " ".join(report.notes)


def is_wrong(job):
    return (job.table["kind"] != job.truth[job.table["id"]].to_numpy()).to_numpy()


def holds(job, report):
    unchecked = (report.corrected["source"] != "verified").to_numpy()
    truth = [is_wrong(job).mean(), is_wrong(job)[unchecked].mean()]
    rates = report.error_rate
    return (
        rates["estimate"].notna().all()
        and ((rates["low"] <= truth) & (truth <= rates["high"])).all()
    )


@pytest.mark.parametrize("options", [{}, {"id": "ID"}])
def test_sorting_and_a_new_column_change_no_answer_and_no_rate(job, options):
    before = job.after(2, **options)
    answers = job.verified(before)
    job.write(job.table.sort_values("sugar").assign(note="x").iloc[:, ::-1], sep=";", decimal=",")
    after = job.run(**options)
    assert job.verified(after) == answers
    assert after.error_rate.equals(before.error_rate)
    assert not Path("audit/round-4.csv").exists()
    job.fill(3)  # its numbers are those from before the sorting
    last = job.run(**options)
    assert len(job.verified(last)) == 180
    assert job.are_right(last)
    assert "id" in job.read("audit/suspects.csv")


def test_a_few_new_rows_widen_the_range_and_get_their_share_of_the_next_sample(job):
    before = job.after(1)
    job.fill(2)
    job.write(pd.concat([job.table, job.more(80, wrong=1)]))
    report = job.run()
    assert "does not yet speak for 80 new" in notes(report)
    assert holds(job, report)
    assert report.corrected_error["high"] > 80 / 480 > before.corrected_error["high"]
    job.fill(3)
    report = job.run()
    assert "does not yet speak" not in notes(report)
    counted = report._details.findings.rows.random
    assert counted[400:].mean() == pytest.approx(counted[:400].mean(), abs=0.01)
    assert holds(job, report)


def test_many_new_rows_give_no_rate_until_a_sheet_of_them_is_filled(job):
    job.after(1)
    job.write(pd.concat([job.more(400, wrong=0.6), job.table]))
    report = job.run()
    assert report.error_rate["estimate"].isna().all()
    assert np.isnan(report.corrected_error["estimate"])
    assert "until some of the new rows are checked" in str(report)
    job.run()
    assert not Path("audit/round-4.csv").exists()
    assert set(job.filled(3)["id"][:60]) < set(job.table["id"][:400])
    job.fill(3)
    assert holds(job, job.run())


def test_deleted_rows_take_their_part_of_the_sample_and_may_come_back(job):
    before, whole = job.after(2), job.table
    answers = job.verified(before)
    job.write(whole[whole.index % 3 > 0])
    report = job.run()
    assert job.verified(report) == {k: v for k, v in answers.items() if k in set(job.table["id"])}
    assert holds(job, report)
    assert "Their answers stay in the sheets" in notes(report)
    job.fill(3)
    job.run()
    job.write(whole)
    assert answers.items() < job.verified(job.run()).items()


@pytest.mark.parametrize("how", ["deleted", "pasted"])
def test_mending_the_checked_rows_does_not_clean_the_others(job, how):
    before = job.after(2)
    found = job.table["id"].isin(job.verified(before)) & is_wrong(job)
    pasted = job.table["kind"].mask(found, job.truth[job.table["id"]].to_numpy())
    job.write(job.table[~found] if how == "deleted" else job.table.assign(kind=pasted))
    report = job.run(group="id")
    assert report.error_rate.loc["unverified"].equals(before.error_rate.loc["unverified"])
    assert report.corrected["given"].tolist() == job.table["kind"].tolist()
    assert holds(job, report)
    assert (report.corrected["source"] == "suggested").sum() > 10
    assert f"Audit of fruit.csv: {len(job.table)} rows" in str(report)
    assert report.next_batch(300).index.isin(report.corrected.index).all()
    job.fill(3)
    assert holds(job, job.run())


def test_pasting_all_corrections_starts_a_new_sample(new_job):
    job = new_job(size=1500, wrong=0.3)
    report = job.after(1, batch=200)
    job.write(job.table.assign(kind=report.corrected["corrected"].to_numpy()))
    report = job.run(batch=200)
    assert report.error_rate["estimate"].isna().all()
    assert "starts a new sample" in notes(report)
    job.fill(3)
    assert holds(job, job.run())


def test_a_row_may_be_edited_once_it_has_an_identifier(job):
    answers = job.verified(job.after(1, ignore="id"))
    job.run(id="id")
    job.write(job.table.assign(grams=job.table["grams"] / 1000)[::-1])
    assert job.verified(job.run()) == answers


@pytest.mark.parametrize(
    ("cell", "message"), [("K0", "repeats 'K0' in row 9"), ("", "empty in row 9")]
)
def test_an_identifier_must_identify(job, cell, message):
    job.table.loc[7, "id"] = cell
    job.write()
    with pytest.raises(ValueError, match=message):
        job.run(id="id")


def test_identifiers_that_are_numbered_anew_move_no_answer(job):
    job.write(job.table.assign(no=range(400)))
    answers = job.verified(job.after(1, id="no"))
    job.write(job.table[1:].assign(no=range(399)))
    with pytest.raises(ValueError, match=r"Under the same 'no'.*other cells.*--recover"):
        job.run()
    answers.pop("k0", None)
    assert job.verified(job.run(id="no", recover=True)) == answers


@pytest.mark.parametrize(
    "names", [{"fig": "date"}, {"fig": "pear"}, {"fig": "A", "pear": "B", "quince": "C"}], ids=str
)
def test_the_answers_follow_a_class_that_is_renamed_or_merged(job, names):
    job.after(1)
    job.fill(2)
    job.truth = job.truth.replace(names)
    job.write(job.table.replace({"kind": names}))
    with pytest.raises(ValueError, match=f"'fig' is now '{names['fig']}'.*add --recover"):
        job.run()
    report = job.run(recover=True)
    assert "fig" not in report.noise_rates.index
    assert job.are_right(report)
    assert holds(job, report)
    job.fill(3)
    assert job.are_right(job.run())


def test_emptying_the_cells_that_meant_no_label_keeps_the_sample(job):
    labels = job.table["kind"]
    job.write(job.table.assign(kind=labels.mask(labels.index % 5 == 0, "-1")))
    assert "Took -1" in notes(job.after(1))
    job.write(job.table.replace({"kind": {"-1": ""}}))
    report = job.run(recover=True)
    assert "Took -1" not in notes(report)
    assert report.error_rate["estimate"].notna().all()


def test_twins_are_told_apart_by_an_ignored_column_and_else_named(job):
    job.write(job.table.assign(grams=job.table["grams"] // 25, sugar=job.table["sugar"] > 0))
    answers, whole = job.verified(job.after(1, ignore="id")), job.table
    job.write(whole[::-1])
    assert job.verified(job.run(ignore="id")) == answers

    job.table = whole
    whole.drop(columns="id").to_csv("bare.csv", index=False)
    job.run("bare.csv", out="bare")
    job.read("bare/round-1.csv").assign(verified="fig").to_csv("bare/round-1.csv", index=False)
    whole.drop(index=[3, 200], columns="id").to_csv("bare.csv", index=False)
    assert "have a twin" in notes(job.run("bare.csv", out="bare"))


def test_digests_tell_numbers_apart_and_not_their_spellings():
    numbers = np.array([10, 100, 1, -1, 0.1, 0.01, 0, 1e-300, 2.0**52, 2.0**52 + 1, np.nan])
    assert len(set(_keys.of_values(numbers))) == len(numbers)
    as_read = np.array([0.1 + 0.2, 10, -0.0, np.nan])
    as_text = np.array(["0.3", "1e1", "0", None], object)
    assert (_keys.of_values(as_read) == _keys.of_values(as_text)).all()
    one, two = _keys.of_values(np.array([[1.0], [2.0]]))
    assert _keys.combined([one, two], 1) != _keys.combined([two, one], 1)


@given(st.lists(st.tuples(st.integers(1, 300), st.floats(0, 1)), min_size=1, max_size=4))
def test_the_counted_rows_are_the_same_share_of_each_covered_cohort(cohorts):
    cohort = np.repeat(range(len(cohorts)), [size for size, _ in cohorts])
    is_drawn = np.concatenate([np.arange(size) < int(share * size) for size, share in cohorts])
    lot = np.random.default_rng(0).random(len(cohort))
    is_counted, is_covered = _cohorts.balance(cohort, is_drawn, lot)
    assert (is_counted <= (is_drawn & is_covered)).all()
    table = pd.Series(is_counted[is_covered]).groupby(cohort[is_covered]).agg(["sum", "size"])
    assert ((table["sum"] - 0.5) / table["size"]).max() <= (
        (table["sum"] + 0.5) / table["size"]
    ).min()
