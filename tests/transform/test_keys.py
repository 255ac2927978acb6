"""Generated keys and look-ups: parents and children that join, however they are run."""

import io
import zipfile

import duckdb
import pytest
import yaml

from matchui.exchange.formats import DIALECTS
from matchui.exchange.mapping import Mapping
from matchui.matching import Link
from matchui.matching.sharing import alone
from matchui.schemas import InputError, read_schemas
from matchui.transform import (
    PartKey,
    Recipe,
    check_plan,
    open_source,
    open_sources,
    preview,
    propose_plan,
    write_dbt,
    write_sql,
)
from tests.postgres import postgres_url  # noqa: F401
from tests.transform.plans import (
    applied,
    comparable,
    database,
    load,
    proposed,
    read_csv,
    run_script,
    step,
    write_csv,
)

TARGET = """CREATE TABLE person (person_id integer PRIMARY KEY, born date NOT NULL);
CREATE TABLE visit (visit_id integer PRIMARY KEY, person_id integer NOT NULL REFERENCES person, reason text);"""
TABLES = {
    "patients": [
        ("id", "born"),
        ("b", "1980-01-01"),
        ("é", "1981-01-01"),
        ("B", "1982-01-01"),
        ("bad", "never"),
    ],
    "calls": [("who", "why"), ("é", "flu"), ("B", "cold"), ("B", "cold"), ("bad", "flu"), ("nobody", "flu")],
}
LINKS = {"patients/born": "person/born", "calls/who": "visit/person_id", "calls/why": "visit/reason"}
JOINED = "SELECT visit_id, reason, born FROM {} AS v JOIN {} AS p USING (person_id)"
EXPECTED = [(1, "cold", "1982-01-01"), (2, "cold", "1982-01-01"), (5, "flu", "1981-01-01")]


@pytest.fixture
def plan(tmp_path):
    (tmp_path / "clinic").mkdir()
    for name, rows in TABLES.items():
        write_csv(tmp_path / "clinic" / f"{name}.csv", rows)
    (tmp_path / "hub.sql").write_text(TARGET)
    schemas = tuple(read_schemas([tmp_path / "clinic", tmp_path / "hub.sql"]))
    links = [Link("clinic", one, "hub", other, 1) for one, other in LINKS.items()]
    with open_source(tmp_path / "clinic", schemas[0]) as source:
        return propose_plan(Mapping("Test", schemas, "hub", links), {"clinic": source})


@pytest.mark.parametrize(("order", "share"), [(1, None), (-1, alone)])
def test_children_get_their_parents_key_and_fall_with_it(plan, tmp_path, order, share):
    for name, (header, *rows) in TABLES.items():
        write_csv(tmp_path / "clinic" / f"{name}.csv", [header, *rows[::order]])
    applied(plan, list((tmp_path / "clinic").iterdir()), tmp_path / "out.parquet", share=share)
    files = (f"'{tmp_path}/out.{table}.parquet'" for table in ("visit", "person"))
    assert comparable(duckdb.sql(JOINED.format(*files)).fetchall()) == EXPECTED
    assert sorted(row["cause"][:30] for row in read_csv(tmp_path / "out.rejects.csv")) == [
        'born: "never" is not a date li',
        'person_id: "bad" has no one ro',
        'person_id: "nobody" has no one',
    ]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_views_give_the_same_keys_and_load_into_the_typed_tables(plan, dialect, request):
    with database(dialect, request) as connection:
        for name, (header, *rows) in TABLES.items():
            load(connection, name, header, rows)
        run_script(connection, TARGET + 2 * write_sql(plan, dialect, origin=False).decode())
        for table in ("person", "visit"):
            connection.execute(f"INSERT INTO {table} SELECT * FROM {table}_converted")
        assert comparable(connection.execute(JOINED.format("visit", "person")).fetchall()) == EXPECTED


def test_dbt_models_refer_to_each_other_and_users_text_is_no_template(plan):
    key = PartKey("clinic", "calls", "visit")
    plan = plan.with_recipe(
        key, Recipe("reason", (), (step("constant", value="{{ env_var('HOME') }} {% x"),))
    )
    with zipfile.ZipFile(io.BytesIO(write_dbt(plan))) as archive:
        files = {name.rpartition("/")[2]: archive.read(name).decode() for name in archive.namelist()}
    (source,) = yaml.safe_load(files["sources.yml"])["sources"]
    assert [table["identifier"] for table in source["tables"]] == ["calls", "patients"]
    model = files["visit_checked.sql"]
    assert (
        "{{ ref('person_checked') }}" in model and f"{{{{ source('{source['name']}', 'calls') }}}}" in model
    )
    assert "{{ env_var" not in model and "{% x" not in model


def test_a_look_up_has_a_preview_and_needs_its_parents_rows(plan, tmp_path):
    with open_sources(plan, [tmp_path / "clinic"]) as sources:
        found = preview(plan, sources, PartKey("clinic", "calls", "visit"), "person_id")
    assert (found.examples[0].before, found.examples[0].after, found.failed) == (("B",), "1", 2)
    with pytest.raises(InputError, match="clinic/patients are needed"):
        applied(plan, [tmp_path / "clinic" / "calls.csv"], tmp_path / "out.csv", accept_changes=True)


def test_look_ups_in_a_circle_are_refused(plan):
    back = Recipe("born", ("id",), (step("lookup", part="clinic/calls -> visit", column="who"),))
    with pytest.raises(InputError, match="in a circle"):
        check_plan(plan.with_recipe(PartKey("clinic", "patients", "person"), back))


def test_stacked_sources_never_share_a_generated_key(tmp_path):
    files = {
        "a.csv": "id,x\np,1\nq,2\n",
        "b.csv": "id,x\np,3\nr,4\n",
        "hub.sql": "CREATE TABLE t (id int PRIMARY KEY, x int);",
    }
    plan = proposed(tmp_path, files, ["a:id>t/id", "a:x>t/x", "b:x>t/x"])
    applied(plan, [tmp_path / "a.csv", tmp_path / "b.csv"], tmp_path / "out.csv")
    assert [row["id"] for row in read_csv(tmp_path / "out.csv")] == ["1", "3", "2", "4"]


def test_a_parent_may_come_from_another_source_and_its_old_numbers_are_never_copied(tmp_path):
    files = {
        "people.csv": "no,born\n20,1980-01-01\n1,1990-01-01\n",
        "calls.csv": "why,who\nflu,20\ncold,2\nrash,3\n",
    }
    links = ["people:born>person/born", "calls:who>visit/person_id"]
    plan = proposed(tmp_path, files | {"hub.sql": TARGET}, links)
    report = applied(plan, [tmp_path / name for name in files], tmp_path / "out")
    assert ([row["person_id"] for row in read_csv(tmp_path / "out" / "visit.csv")], report.rejected) == (
        ["2"],
        2,
    )
