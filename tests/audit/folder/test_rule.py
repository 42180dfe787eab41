"""An answer counts only for the cells, the label column and the classes it was given for."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from irbl_lib import audit_file


def stops(job, message, **options):
    before = job.files()
    with pytest.raises(ValueError, match=message):
        audit_file(**{"file": "fruit.csv", "label": "kind", "estimator": "linear"} | options)
    assert job.files() == before


@pytest.mark.parametrize("options", [{"id": "id"}, {"ignore": ["other"]}])
@pytest.mark.parametrize("recover", [False, True])
def test_another_column_of_labels_stops_it(new_job, options, recover):
    job = new_job(["no", "yes"])
    job.write(job.table.assign(other=job.rng.choice(job.classes, 400)))
    job.after(1, **options)
    stops(job, "column 'kind', and not 'other'.*another --out", label="other", recover=recover)


def test_nor_are_its_answers_recovered_for_another_column(job):
    job.write(job.table.assign(other=job.table["kind"].mask(job.table.index % 9 == 0, "fig")))
    job.after(1)
    Path("audit/rounds.json").unlink()
    stops(job, "is not about the column 'other'", label="other", recover=True)


def test_a_column_of_labels_may_be_renamed_on_the_users_word(job):
    answers = job.verified(job.after(1))
    job.write(job.table.rename(columns={"kind": "fruit"}))
    stops(job, "renamed that column, add --recover", label="fruit")
    audit_file("fruit.csv", "fruit", estimator="linear", recover=True)
    assert job.verified(audit_file("fruit.csv", "fruit")) == answers


OTHER_TABLES = {
    "other values": lambda job: job.more(400, 0.2),
    "other columns": lambda job: job.table.drop(columns=["grams", "sugar"]).assign(
        x=job.rng.random(400)
    ),
}


@pytest.mark.parametrize("other", OTHER_TABLES)
def test_another_table_with_the_same_identifiers_stops_it(job, other):
    job.after(1, id="id")
    job.write(OTHER_TABLES[other](job).assign(id=job.table["id"], kind=job.table["kind"]))
    stops(job, "Under the same 'id'.*another --out", id="id")
    stops(job, "another --out", id="id", recover=True)


def test_so_does_one_whose_few_values_make_most_cells_agree(job):
    def flags():
        return pd.DataFrame(job.rng.random((400, 12)) < 0.15).add_prefix("has ") * 1

    job.write(flags().join(job.table[["id", "kind"]]))
    job.after(1, id="id")
    job.write(flags().join(job.table[["id", "kind"]]))
    stops(job, "Under the same 'id'", id="id")


def test_a_text_may_be_mended_and_not_replaced(job):
    words = np.array(
        ["ripe", "green", "sweet", "sour", "soft", "hard", "round", "long", "small", "heavy"]
    )
    job.write(job.table.assign(story=[" ".join(job.rng.choice(words, 9)) for _ in range(400)]))
    answers = job.verified(job.after(1, id="id"))
    job.write(job.table.assign(story=job.table["story"].str.replace("ripe", "rife") + "."))
    assert job.verified(job.run()) == answers
    first, *_ = answers
    job.table.loc[job.table["id"] == first, "story"] = "Quite a different matter, by all accounts"
    job.write()
    stops(job, "other cells than the table has in row .*--recover")
    del answers[first]
    report = job.run(recover=True)
    assert job.verified(report) == job.verified(job.run()) == answers
    assert report.error_rate["estimate"].notna().all()


@pytest.mark.parametrize("label", ["other", "kind"])
def test_a_sheet_of_another_audit_stops_it(new_job, label):
    job = new_job(size=50)  # each sheet has every row
    job.write(job.table.assign(other=job.rng.choice(job.classes, 50)))
    job.run()
    theirs = job.table if label == "other" else job.table.assign(grams=job.table["grams"] + 1)
    theirs.to_csv("theirs.csv", index=False)
    audit_file("theirs.csv", label, out="theirs", estimator="linear")
    job.read("theirs/round-1.csv").assign(verified="fig").to_csv("audit/round-1.csv", index=False)
    stops(job, "another audit's sheet, move it away")


@pytest.mark.parametrize("names", [{"0": "1", "1": "2"}, {"0": "1", "1": "0"}], ids=str)
@pytest.mark.parametrize("size", [400, 60])
def test_recoded_classes_stop_it_until_the_user_says_so(new_job, names, size):
    job = new_job(["0", "1"], size, wrong=0.3)
    job.after(1)
    job.truth = job.truth.map(names)
    job.write(job.table.assign(kind=job.table["kind"].map(names)))
    stops(job, "'0' is now '1'.*add --recover")
    for report in job.run(recover=True), job.run(), job.run(recover=True):
        assert len(job.verified(report)) == 60
        assert job.are_right(report)


def test_two_rare_classes_that_change_places_among_many_stop_it(new_job):
    job = new_job([f"class {number}" for number in range(20)], size=600)
    job.after(1)
    job.write(job.table.replace({"class 3": "class 4", "class 4": "class 3"}))
    stops(job, "'class 3' is now 'class 4'")


def test_unrelated_labels_under_the_same_name_stop_it(new_job):
    job = new_job(["no", "yes"])
    job.after(1)
    job.write(job.table.assign(kind=job.rng.choice(job.classes, 400)))
    stops(job, "another --out")


def test_classes_that_differ_in_case_are_asked_about(new_job):
    job = new_job(["A", "a", "b"])
    stops(job, "'A', 'a' differ only in letter case.*--case ignore.*--case keep")
    assert len(job.run(case="ignore", out="joined").noise_rates) == 2
    job.run(case="keep")
    job.fill(1)
    report = job.run()
    assert set(job.verified(report).values()) == {"A", "a", "b"}
    assert job.are_right(report)


def test_answers_for_joined_classes_do_not_count_for_them_apart(new_job):
    job = new_job(["A", "a", "b"])
    job.run(case="ignore")
    job.fill(1)
    stops(job, "letter case.*--case ignore", case="keep")


def test_the_folder_remembers_its_options(job):
    known = job.truth.reset_index(drop=True)[:30]
    job.write(job.table.assign(known=known, farm=job.table.index // 4, hint=job.rng.random(400)))
    options = {
        "verified": "known",
        "group": "farm",
        "ignore": "hint",
        "score": "f1_macro",
        "seed": 3,
    }
    named = job.after(1, **options)
    again = audit_file("fruit.csv", "kind")
    pd.testing.assert_frame_equal(again.corrected, named.corrected)
    assert "As before in this folder: --verified known, --group farm" in str(again)
    assert "hint" in job.run(keep="hint").model[0].roles
    assert "farm" in job.run(group="").model[0].roles


@pytest.mark.parametrize("is_late", [False, True])
def test_an_ignored_column_is_in_no_sheet_and_no_record(job, is_late):
    job.write(job.table.assign(email=job.table["id"] + "@example.org"))
    if is_late:
        job.run()
    job.after(1, ignore="email")
    for name in "rounds.json", "round-1.csv", "round-2.csv", "report.html", "suspects.csv":
        assert b"example.org" not in job.files()[name]
    assert "email" not in pd.read_excel("audit/round-1.xlsx", header=1)
    assert "email" in job.read("audit/corrected.csv")


def test_an_ignored_column_may_change_though_a_row_repeats(job):
    table = pd.concat([job.table, job.table[:1]])
    job.write(table.assign(saved=np.arange(401)))
    answers = job.verified(job.after(1, ignore="saved"))
    job.write(job.table.assign(saved=job.table["saved"] + 1000)[::-1])
    assert job.verified(job.run(ignore="saved")) == answers


@pytest.mark.parametrize("draw", ["random", "permutation", "choice"])
def test_the_sample_does_not_follow_the_stream_that_spoiled_the_labels(new_job, draw):
    job, rng = new_job(["no", "yes"], 1000, wrong=0), np.random.default_rng(0)
    spoiled = {
        "random": lambda: np.flatnonzero(rng.random(1000) < 0.05),
        "permutation": lambda: rng.permutation(1000)[:50],
        "choice": lambda: rng.choice(1000, 50, replace=False),
    }[draw]()
    job.run(batch=100)
    assert np.isin(job.filled(1)["row"].astype(int) - 2, spoiled).sum() < 15  # 5 are expected


def test_trusted_rows_teach_and_the_first_sheet_counts(job):
    is_trusted = job.table["sugar"].abs() < 0.3
    truth = job.truth.to_numpy()
    job.write(job.table.assign(kind=job.table["kind"].mask(is_trusted, truth), seen=is_trusted))
    assert job.run(trusted="seen").error_rate["estimate"].isna().all()
    sheet = job.filled(1)[:60]
    assert not job.table.set_index("id")["seen"][sheet["id"]].any()
    job.fill(1)
    report = job.run()
    assert "counted on 60 random rows" in str(report)
    share = (sheet["kind"] != sheet["verified"]).mean()
    assert report.error_rate.loc["given", "estimate"] == pytest.approx(share * (~is_trusted).mean())
    assert len(job.verified(report)) == 60 + is_trusted.sum()
    assert job.are_right(report)


class Editor:
    """Edits a table and its folder at random, and knows what each answer was given for."""

    def __init__(self, job, rng):
        self.job, self.rng = job, rng
        self.thing = pd.Series(job.table["id"].to_numpy(), job.table["id"])  # that an id now names
        self.answered = set()

    def fill(self, earlier_files=()):
        """A sheet that was just written."""
        for path in Path("audit").glob("round-?.csv"):
            if path.name not in earlier_files:
                self.job.fill(path.stem[-1])
                self.answered |= set(self.thing[self.job.filled(path.stem[-1])["id"]])

    def sort(self):
        self.job.write(self.job.table.sample(frac=1, random_state=self.rng))

    def delete(self):
        self.job.write(self.job.table.sample(frac=0.9, random_state=self.rng).sort_index())

    def append(self):
        more = self.job.more(15, 0.2)
        self.thing = pd.concat([self.thing, more["id"].set_axis(more["id"])])
        self.job.write(pd.concat([self.job.table, more]))

    def mend(self):
        table = self.job.table
        self.job.write(
            table.assign(sugar=table["sugar"].mask(self.rng.random(len(table)) < 0.1, 0.5))
        )

    def recode(self):
        names = dict(zip(self.job.classes, self.rng.permutation(self.job.classes), strict=True))
        self.job.truth = self.job.truth.map(names)
        self.job.classes = np.array([names[each] for each in self.job.classes], object)
        self.job.write(self.job.table.assign(kind=self.job.table["kind"].map(names)))

    def renumber(self):
        old = self.job.table["id"].to_numpy()
        new = old.copy()
        count = self.rng.choice([4, len(old)])
        new[:count] = np.roll(old[:count], 1)
        self.thing[new], self.job.truth[new] = (
            self.thing[old].to_numpy(),
            self.job.truth[old].to_numpy(),
        )
        self.job.write(self.job.table.assign(id=new))

    def swap_lines(self):
        sheet = self.job.read("audit/round-1.csv")
        sheet.loc[[0, 1], "row"] = sheet.loc[[1, 0], "row"].to_numpy()
        sheet.to_csv("audit/round-1.csv", index=False)

    def copy_a_sheet(self):
        shutil.copy("audit/round-1.csv", "audit/round-2 copy.csv")

    def lose_the_record(self):
        Path("audit/rounds.json").unlink(missing_ok=True)


EDITS = [name for name in vars(Editor) if name[0] != "_" and name != "fill"]


@pytest.mark.parametrize("seed", range(24))
def test_whatever_is_edited_a_verified_row_has_its_own_answer_or_the_run_stops(new_job, seed):
    job, rng = new_job(size=150), np.random.default_rng(seed)
    editor, options = Editor(job, rng), {"batch": 30, "id": "id" if seed % 2 else None}
    job.run(**options)
    editor.fill()
    for _ in range(3):
        for edit in rng.choice(EDITS, 2):
            getattr(editor, edit)()
        for recover in False, True:
            before = job.files()
            try:
                report = job.run(recover=recover, **options)
            except ValueError:
                assert job.files() == before
                continue
            assert job.are_right(report)
            assert set(editor.thing[list(job.verified(report))]) <= editor.answered
            editor.fill(before)
            break


def coarse(table):
    return table.assign(grams=table["grams"] > 110, sugar=table["sugar"] > 0)


def test_a_twin_with_another_ignored_name_inherits_no_answer(job):
    job.write(coarse(job.table))
    gone = list(job.verified(job.after(1, ignore="id")))[:10]
    is_gone = job.table["id"].isin(gone)
    job.write(pd.concat([job.table[~is_gone], job.table[is_gone].assign(id=range(10))]))
    answers = job.verified(job.run())
    assert len(answers) == 50
    assert answers == job.truth[list(answers)].to_dict()
    job.write(coarse(job.more(400, 0.2)))
    stops(job, "another --out")


def test_a_bare_sheet_of_another_audit_stops_it(job):
    job.write(job.table.assign(other=job.rng.permutation(job.table["kind"])))
    job.run()
    audit_file("fruit.csv", "other", out="second", batch=60, estimator="linear")
    sheet = job.read("second/round-1.csv")
    sheet.assign(verified=sheet["other"])[["row", "verified"]].to_csv("audit/round-1.csv")
    stops(job, "another audit's sheet")


def test_two_columns_of_labels_that_change_names_stop_it(job):
    job.write(job.table.assign(other=job.rng.permutation(job.table["kind"])))
    job.after(1)
    job.write(job.table.rename(columns={"kind": "other", "other": "kind"}))
    stops(job, "now in 'other'")


@pytest.mark.parametrize("role", ["group", "id"])
def test_an_ignored_column_stays_hidden_though_it_has_another_use(job, role):
    assert job.are_right(job.after(1, ignore="id", **{role: "id"}))
    assert "id" not in job.read("audit/round-1.csv")
    assert not re.search(r'"k\d+"', Path("audit/rounds.json").read_text())
