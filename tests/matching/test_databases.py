from dataclasses import replace

import numpy as np
import pytest

from matchui.matching import Pair, Reconciliation
from matchui.matching.features.keys import referenced_tables
from matchui.matching.loops.default.tables import LARGE_TREE
from matchui.matching.network import Network
from matchui.matching.proposal import Proposal
from matchui.schemas.model import Element, Schema, Values


def database(name, **tables):
    elements = []
    for table, columns in tables.items():
        elements.append(Element(table, (table,), kind="group"))
        elements += (Element(f"{table}/{column}", (table, column), table) for column in columns.split())
    return Schema(name, "SQL", tuple(elements))


def pair(source, target):
    return Pair("a", source, "b", target)


@pytest.fixture
def work():
    schemas = [
        database("a", hens="tag laid hatch_date", coops="size"),
        database("b", bird="ring eggs bird_hatch_date", shed="area"),
    ]
    priors = {
        pair("hens", "bird"): 0.1,
        pair("hens/tag", "bird/ring"): 0.35,
        pair("hens/laid", "bird/eggs"): 0.45,
        pair("coops/size", "shed/area"): 0.25,
    }
    network = Network(schemas)
    proposal = Proposal(
        network, *np.transpose(list(map(network.ends, priors))), np.array([*priors.values()]), {}, 0.4
    )
    return Reconciliation.resume(schemas, proposal.dump())


def test_tables_are_asked_about_before_their_columns(work):
    assert work.next_question().pair == pair("hens", "bird")


@pytest.mark.parametrize(("others", "first"), [(3, "farm/hens/laid"), (LARGE_TREE, "farm/hens")])
def test_groups_are_asked_about_before_their_fields_only_in_a_large_tree(others, first):
    def tree(name, group, field):
        paths = [
            ("farm",),
            ("farm", group),
            ("farm", group, field),
            *(("farm", f"x{n}") for n in range(others)),
        ]
        elements = (Element("/".join(path), path, "/".join(path[:-1]) or None) for path in paths)
        return Schema(name, "XSD", tuple(elements))

    network = Network([tree("a", "hens", "laid"), tree("b", "bird", "eggs")])
    ends = map(network.ends, [pair("farm/hens", "farm/bird"), pair("farm/hens/laid", "farm/bird/eggs")])
    proposal = Proposal(network, *np.transpose(list(ends)), np.array([0.12, 0.45]), {}, 0.4)
    assert Reconciliation.resume(network.schemas, proposal.dump()).next_question().source_element == first


def test_a_no_on_two_tables_drops_their_columns(work):
    work.answer(pair("hens", "bird"), False)
    assert work.links() == []
    assert [link.source_element for link in work.next_questions(9)] == ["coops/size"]


def test_a_first_yes_on_two_tables_accepts_none_of_their_columns_unasked(work):
    work.answer(pair("hens", "bird"), True)
    assert [link.source_element for link in work.links()] == ["hens", "hens/laid"]


@pytest.mark.parametrize("say", [Reconciliation.answer, Reconciliation.settle])
def test_a_yes_on_two_tables_brings_in_columns_that_no_shortlist_held(work, say):
    unlisted = pair("hens/hatch_date", "bird/bird_hatch_date")
    assert unlisted not in {link.pair for link in work.candidates()}
    say(work, pair("hens", "bird"), True)
    assert unlisted in {link.pair for link in work.candidates()}


def test_a_table_out_of_scope_is_neither_proposed_nor_asked_about_but_its_answers_stand(work):
    work.answer(pair("hens/tag", "bird/ring"), True)
    work.put_out_of_scope([("b", "bird")])
    assert [link.source_element for link in work.links()] == ["hens/tag"]
    assert [link.source_element for link in work.next_questions(9, "bob")] == ["coops/size"]


def test_undeclared_foreign_keys_are_found_by_name_or_by_values_that_are_no_row_numbers():
    codes, numbers = (tuple((form.format(n), 1) for n in range(9)) for form in ("hen-{:04}", "{}"))
    values = {"hens/id": codes, "eggs/mother": codes[:5], "coops/id": numbers, "eggs/grade": numbers}
    schema = database("a", hens="id coop_id", coops="id", eggs="mother grade")
    elements = (
        replace(element, values=Values(len(seen), 0, len(seen), seen))
        for element in schema.elements
        for seen in [values.get(element.id, ())]
    )
    found = referenced_tables(replace(schema, elements=tuple(elements)))
    assert found == {"hens/coop_id": "coops", "eggs/mother": "hens"}
