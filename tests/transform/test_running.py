import sqlite3
from contextlib import closing
from datetime import date, datetime

import duckdb
import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from matchui.matching.sharing import alone
from matchui.schemas import InputError
from matchui.transform import OUTPUTS, DeliveryChanged, check_delivery, open_sources
from matchui.transform.rows import delimited
from tests.transform.plans import applied, proposed, read_csv, write_csv

FILES = {
    "north.csv": "Report\n\nno,name,born,fee\n1,=1+1,1980-02-03,-2.5\n2,Bo,soon,x\n3,Cy,,4\n"
    "4,Di,,4,extra\nTotal,,,1.5\n",
    "south.csv": "ref,who\n3,Ed\n5,Flo\n",
    "hub.sql": "CREATE TABLE t (id int PRIMARY KEY, name varchar(9), born date, fee real, note text);",
}
LINKS = [
    "north:no>t/id",
    "north:name>t/name",
    "north:born>t/born",
    "north:fee>t/fee",
    "south:ref>t/id",
    "south:who>t/name",
]


@pytest.fixture
def job(tmp_path):
    return proposed(tmp_path, FILES, LINKS), [tmp_path / "north.csv", tmp_path / "south.csv"]


def test_sources_are_stacked_and_every_row_is_accounted_for(job, tmp_path):
    report = applied(*job, tmp_path / "out.csv")
    assert list(map(str, report.counts)) == [
        "north -> t: 6 rows = 1 written + 3 rejected + 2 titles or totals",
        "south -> t: 2 rows = 1 written + 1 rejected",
    ]
    assert (
        tmp_path / "out.csv"
    ).read_text() == """id,name,born,fee,_source\n1,"'=1+1",1980-02-03,-2.5,north\n5,Flo,,,south\n"""
    assert [(row["file"], row["line"], row["cause"]) for row in read_csv(tmp_path / "out.rejects.csv")] == [
        ("north.csv", "5", 'born: "soon" is not a date like 2024-12-31 | fee: "x" is not a number'),
        ("north.csv", "6", 'id: "3" is a duplicate: another row has the same key'),
        ("north.csv", "7", "the row has more cells than the header"),
        ("south.csv", "2", 'id: "3" is a duplicate: another row has the same key'),
    ]


@pytest.mark.parametrize("extension", [".csv", ".parquet"])
def test_converting_in_pieces_changes_no_byte(job, tmp_path, extension):
    whole = applied(*job, tmp_path / f"whole{extension}")
    pieces = applied(*job, tmp_path / f"pieces{extension}", share=alone)
    assert (pieces.counts, pieces.notes) == (whole.counts, whole.notes)
    for one, other in zip((*pieces.files, pieces.rejects), (*whole.files, whole.rejects), strict=True):
        assert one.read_bytes() == other.read_bytes()


@pytest.mark.parametrize("extension", [each for each in OUTPUTS if each != ".csv"])
def test_the_other_formats_have_types_and_the_text_as_it_is(job, tmp_path, extension):
    (path,) = applied(*job, tmp_path / f"out{extension}", all_columns=True).files
    born = date(1980, 2, 3)
    if extension == ".xlsx":
        sheet = openpyxl.load_workbook(path)["t"]
        row, born = tuple(cell.value for cell in sheet[2]), datetime(1980, 2, 3)
        assert sheet["B2"].data_type == "s"
    elif extension == ".parquet":
        row = duckdb.read_parquet(str(path)).fetchall()[0]
    else:
        with closing((sqlite3 if extension == ".sqlite" else duckdb).connect(path)) as database:
            row = database.execute("SELECT * FROM t").fetchone()
        born = born.isoformat() if extension == ".sqlite" else born
    assert row == (1, "=1+1", born, -2.5, None, "north")


TEXTS = {
    **{
        text: text
        for text in ("-5", "-1,5", "+49 (30) 12-34", "-", "a;-5", "x\n- item", ' a,"b"\r', "a=b", "'s")
    },
    **{text: f"'{text}" for text in ("=A1", "+A1", "-2+3", "@SUM(1)", "\t=1", "＝1")},
    "a;=1": "a;'=1",
    "a\n-cmd|x": "a\n'-cmd|x",
}


@pytest.mark.parametrize("verbatim", [False, True])
def test_csv_runs_no_formula_and_says_what_it_changed(tmp_path, verbatim):
    rows = [("n", "text"), *enumerate(TEXTS)]
    plan = proposed(tmp_path, {"s.csv": "n,text\n1,a\n", "t.csv": "=x,y\n"}, ["s:text>=x"])
    report = applied(plan, [write_csv(tmp_path / "s.csv", rows)], tmp_path / "out.csv", verbatim=verbatim)
    found = [row["=x" if verbatim else "'=x"] for row in read_csv(tmp_path / "out.csv")]
    assert found == list(TEXTS if verbatim else TEXTS.values())
    assert ["into 8 values" in note for note in report.notes] == ([] if verbatim else [True])


def test_excel_keeps_what_it_would_otherwise_change(tmp_path):
    files = {
        "s.csv": "a,b,c\n9007199254740993,1850-01-02,x\x01_x0041_\n",
        "hub.sql": "CREATE TABLE t (a bigint, b date, c text);",
    }
    plan = proposed(tmp_path, files, [f"s:{name}>t/{name}" for name in "abc"])
    applied(plan, [tmp_path / "s.csv"], tmp_path / "out.xlsx", origin=False)
    rows = CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0).to_python()
    assert rows[1] == ["9007199254740993", "1850-01-02", "x\x01_x0041_"]


@pytest.mark.parametrize("extension", [".csv", ".xlsx"])
def test_a_failed_run_leaves_nothing_and_replaces_nothing(job, tmp_path, extension):
    def stop_at_the_end(share, doing):
        if share == 1:
            raise KeyboardInterrupt

    for name in (f"out{extension}", "out.rejects.csv"):
        (tmp_path / name).write_text("earlier")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(KeyboardInterrupt):
        applied(*job, tmp_path / f"out{extension}", progress=stop_at_the_end)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_run_with_no_rejects_removes_the_earlier_ones(job, tmp_path):
    applied(*job, tmp_path / "out.csv")
    report = applied(job[0], job[1][1:], tmp_path / "out.csv")
    assert (report.written, report.rejects, report.notes) == (
        2,
        None,
        ("These sources were not given: north.",),
    )
    assert not (tmp_path / "out.rejects.csv").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("south.csv", "among the sources"),
        ("mine.sqlite", "never replaced"),
        ("a.pdf", "must end in"),
        ("no/a.csv", "no folder"),
    ],
)
def test_an_output_that_would_do_harm_is_refused(job, tmp_path, name, cause):
    (tmp_path / "mine.sqlite").write_text("precious")
    with pytest.raises(InputError, match=cause):
        applied(*job, tmp_path / name)


@pytest.mark.parametrize("odd", ["", '7,"two\nlines"\n', "7,a,b\n", "\n"])
def test_a_large_file_keeps_its_order_and_its_lines_whatever_turns_up_in_it(tmp_path, monkeypatch, odd):
    monkeypatch.setattr(delimited, "IN_PLACE_FROM", 0)
    files = {"s.csv": "id,name\n1,a\n", "hub.sql": "CREATE TABLE t (id int, name text);"}
    plan = proposed(tmp_path, files, ["s:id>t/id", "s:name>t/name"])
    (tmp_path / "s.csv").write_text("id,name\n" + "".join(f"{n},a\n" for n in range(5000)) + f"{odd}x,a\n")
    applied(plan, [tmp_path / "s.csv"], tmp_path / "out.csv")
    assert [int(row["id"]) for row in read_csv(tmp_path / "out.csv")[:5000]] == list(range(5000))
    assert read_csv(tmp_path / "out.rejects.csv")[-1]["line"] == str(5002 + odd.count("\n"))


def test_rejects_of_files_that_are_read_on_several_cores_have_their_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "IN_PLACE_FROM", 0)
    files = {"s.csv": "id,name\n1,a\n", "hub.sql": "CREATE TABLE t (id int PRIMARY KEY, name text);"}
    plan = proposed(tmp_path, files, ["s:id>t/id", "s:name>t/name"])
    rows = "".join(f"{n if n != 200_000 else 'x'},{'a' * 60}\n" for n in range(300_000))
    (tmp_path / "a.csv").write_text(f"id,name\n{rows}")
    (tmp_path / "b.csv").write_text("Staff\nid,name\n-1,b\n299999,b\n")
    report = applied(plan, {"s": [tmp_path / "a.csv", tmp_path / "b.csv"]}, tmp_path / "out.parquet")
    places = [(row["file"], int(row["line"])) for row in read_csv(report.rejects)]
    assert places == [("a.csv", 200_002), ("a.csv", 300_001), ("b.csv", 4)]
    assert report.samples[0].rows[1] == ["1", "a" * 60, "s"]


def delivery(sexes=("Male", "Female"), months=1, size="size_cm", year=2023):
    rows = (f"{n},{sexes[n % 2]},{(40 + n % 37) * months},{1 + n % 5},{year}\n" for n in range(60))
    return f"id,sex,age,{size},year\n" + "".join(rows)


@pytest.fixture
def study(tmp_path):
    files = {"s.csv": delivery(), "t.csv": "id,sex,age,size,year\n"}
    return proposed(tmp_path, files, ["s:id>id", "s:sex>sex", "s:age>age", "s:size_cm>size", "s:year>year"])


@pytest.mark.parametrize(
    ("differences", "changes"),
    [
        ({"year": 2024}, []),
        ({"sexes": "MF"}, ['s: new codes in sex: "F", "M" in 60 rows']),
        ({"months": 12}, ["s: shifted range in age: most values were 41 to 73, and are 492 to 876"]),
        ({"size": "size_mm"}, ["s: missing column size_cm", "s: new column size_mm"]),
    ],
)
def test_a_changed_delivery_is_stopped_before_anything_is_written(study, tmp_path, differences, changes):
    (path := tmp_path / "next.csv").write_text(delivery(**differences))
    with open_sources(study, [path]) as sources:
        assert list(map(str, check_delivery(study, sources))) == changes
    if changes:
        with pytest.raises(DeliveryChanged) as stopped:
            applied(study, [path], tmp_path / "out.csv")
        assert list(map(str, stopped.value.changes)) == changes
        assert not (tmp_path / "out.csv").exists()
    report = applied(study, [path], tmp_path / "out.csv", accept_changes=True)
    assert (report.written, list(map(str, report.changes))) == (60, changes)


def test_files_are_told_apart_by_their_columns_and_several_of_one_source_are_stacked(job, tmp_path):
    (tmp_path / "a.csv").write_text("ref,who\n1,Al\n")
    (tmp_path / "b.csv").write_text("who,ref\nBo,2\n")
    (tmp_path / "c.csv").write_text("x,y\n1,2\n")
    applied(job[0], [tmp_path / "a.csv", tmp_path / "b.csv"], tmp_path / "out.csv")
    assert [(row["id"], row["name"]) for row in read_csv(tmp_path / "out.csv")] == [("1", "Al"), ("2", "Bo")]
    with pytest.raises(InputError, match="Write north=c.csv or south=c.csv"):
        applied(job[0], [tmp_path / "c.csv"], tmp_path / "out.csv")
