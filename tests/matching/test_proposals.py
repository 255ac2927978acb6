from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchui.matching import Reconciliation
from matchui.matching.features import shortlists
from matchui.matching.methods import auto
from matchui.matching.network import Network
from matchui.matching.proposal import Settings
from matchui.schemas import read_schema
from matchui.schemas.errors import InputError
from matchui.schemas.model import Element, Schema


def ends(work):
    return {(link.source_element, link.target_element) for link in work.links()}


def test_abbreviations_synonyms_and_run_together_words_match(work):
    found = ends(work)
    assert {("dob", "BirthDate"), ("last_name", "Surname"), ("GivenName", "firstname")} <= found
    assert not {("first_name", "Surname"), ("rating", "Voice"), ("Voice", "boat")} & found


def test_the_parent_tells_namesakes_apart(tree):
    one = tree("one", *(f"Sale/{role}/{part}" for role in ("ShipTo", "BillTo") for part in ("City", "Zip")))
    two = tree(
        "two", *(f"Deal/{role}/{part}" for role in ("Invoice", "Delivery") for part in ("city", "postcode"))
    )
    cities = {pair for pair in ends(Reconciliation([one, two])) if pair[0].endswith("City")}
    assert cities == {("Sale/ShipTo/City", "Deal/Delivery/city"), ("Sale/BillTo/City", "Deal/Invoice/city")}


def test_one_element_may_have_two_partners_unless_the_work_is_strict(tree):
    parts = ("street", "city", "country")
    one = tree("one", *(f"Person/Address/{part}" for part in parts))
    two = tree("two", *(f"Person/{place}Address/{part}" for place in ("Summer", "Winter") for part in parts))
    for strict, partners in ((False, 2), (True, 1)):
        found = ends(Reconciliation([one, two], strict=strict))
        assert sum(source == "Person/Address/city" for source, _ in found) == partners


def test_columns_with_meaningless_names_match_by_their_values(tmp_path):
    rows = [
        (("oak", "ash", "elm")[n % 3], ("Oslo", "Lima", "Rome", "Baku")[n % 4], 900 + n * 7)
        for n in range(60)
    ]
    (tmp_path / "a.csv").write_text("wood,port,mass\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows))
    (tmp_path / "b.csv").write_text("v1,v2,v3\n" + "".join(f"{c},{a},{b}\n" for a, b, c in rows))
    work = Reconciliation([read_schema(path) for path in tmp_path.iterdir()])
    assert ends(work) == {("wood", "v2"), ("port", "v3"), ("mass", "v1")}


def test_yes_and_no_alone_do_not_make_a_link(tmp_path):
    (tmp_path / "a.csv").write_text("city,vegetarian\n" + "Oslo,yes\nLima,no\n" * 9)
    (tmp_path / "b.csv").write_text("town,insured\n" + "Oslo,yes\nLima,no\n" * 9)
    assert ends(Reconciliation([read_schema(path) for path in tmp_path.iterdir()])) == {("city", "town")}


def test_properties_match_only_between_matching_classes_and_never_a_class():
    def ontology(name, owner):
        own = "Anchor Engine Flag Cabin Lifeboat" if owner == "Ship" else "Crane Tariff Pier Customs Tide"
        words = "Ship", "Harbour", "Captain", "Cargo", *own.split()
        classes = [Element(word, (word,), kind="class") for word in words]
        signatures = {
            "hasCaptain": ("Ship", "Captain"),
            "holds": (owner, "Cargo" if owner == "Ship" else "Ship"),
        }
        properties = [
            Element(word, (word,), kind="object property", domain=(domain,), range=(range_,))
            for word, (domain, range_) in signatures.items()
        ]
        return Schema(name, "OWL", (*classes, *properties))

    found = ends(Reconciliation([ontology("a", "Ship"), ontology("b", "Harbour")]))
    assert found == {(word, word) for word in ("Ship", "Harbour", "Captain", "Cargo", "hasCaptain")}


def test_unrelated_schemas_get_no_links(tree):
    stars = tree("stars", "magnitude", "constellation", "parallax", "spectral_class")
    cakes = tree("cakes", "flour", "oven_temperature", "icing", "servings")
    assert Reconciliation([stars, cakes]).links() == []


def test_the_order_of_the_schemas_changes_nothing(clubs, work):
    assert Reconciliation(clubs[::-1]).candidates() == work.candidates()


def test_working_in_blocks_changes_nothing(clubs, work, monkeypatch):
    monkeypatch.setattr(shortlists, "BLOCK_CELLS", 20)
    monkeypatch.setattr(shortlists, "PARTED_CELLS", 20)
    blocked = {link.pair: link.probability for link in Reconciliation(clubs).links()}
    assert blocked == pytest.approx({link.pair: link.probability for link in work.links()}, abs=0.001)


def test_a_network_too_large_for_whole_shortlists_keeps_its_best_links(tree, monkeypatch):
    schemas = [registry(tree, "one"), tree("two", *(f"x{e.id}" for e in registry(tree, "two").elements))]
    network = Network(schemas)

    def listed():
        shortlists._room.cache_clear()
        return auto.compare(network, auto.Reading([False, False]), Settings()).links

    whole = listed()
    monkeypatch.setattr(shortlists, "MOST_LINKS", 100)
    short = listed()
    assert len(short.sources) < len(whole.sources) / 3
    assert (short.targets - short.sources == 48).sum() == 48


def test_the_omop_dictionary_against_its_own_copy_gives_exactly_the_identity(shared_data):
    one = read_schema(shared_data / "files" / "omop-dictionary.csv")
    assert ends(Reconciliation([one, replace(one, name="copy")])) == {(e.id, e.id) for e in one.elements}


def test_links_run_to_the_target_and_keep_to_the_named_pairs(clubs):
    def schemas(**limits):
        return {
            (link.source_schema, link.target_schema) for link in Reconciliation(clubs, **limits).candidates()
        }

    assert schemas(target="chess") == {("choir", "chess"), ("rowing", "chess")}
    assert schemas(pairs=[("rowing", "chess")]) == {("chess", "rowing")}


def test_progress_rises_to_one(clubs):
    seen = []
    Reconciliation(clubs, progress=lambda fraction, doing: seen.append(fraction))
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == (0, 1)


def test_a_stored_proposal_fits_only_its_own_schemas(clubs, stored, tree):
    with pytest.raises(InputError, match="other schemas"):
        Reconciliation.resume([*clubs[:2], tree("rowing", "oar")], stored)
    with pytest.raises(InputError, match="cannot be read"):
        Reconciliation.resume(clubs, stored[:100])


names = st.lists(st.text(max_size=12), max_size=4, unique=True)
kinds = st.sampled_from(["field", "class", "data property"])


@given(names, names, kinds, kinds)
def test_any_names_give_probabilities_and_evidence_from_zero_to_one(first, second, one_kind, other_kind):
    schemas = [
        Schema(name, "CSV", tuple(Element(word, (word,), kind=kind) for word in words))
        for name, words, kind in (("a", first, one_kind), ("b", second, other_kind))
    ]
    if not (first and second):
        with pytest.raises(InputError, match="no elements"):
            Reconciliation(schemas)
        return
    work = Reconciliation(schemas)
    for link in work.candidates():
        assert all(0 <= value <= 1 for value in (link.probability, link.priority, *link.evidence.values()))
    assert Reconciliation.resume(schemas, work.dump()).candidates() == work.candidates()


def registry(tree, name, tables=("visit", "visit_detail", "drug", "drug_era", "note", "note_nlp")):
    shared = ("person_id", "provider_id", "start_date", "start_datetime", "concept_id", "source_concept_id")
    return tree(name, *(f"{table}/{column}" for table in tables for column in (f"{table}_id", *shared)))


def test_a_schema_against_its_own_copy_gives_exactly_the_identity(tree):
    one = registry(tree, "one")
    assert ends(Reconciliation([one, registry(tree, "two")])) == {(e.id, e.id) for e in one.elements}


def test_a_near_copy_keeps_its_twins_and_finds_what_was_renamed(tree):
    one = registry(tree, "one")
    renamed = {e.id: e.id.replace("drug/provider_id", "drug/provider_key").upper() for e in one.elements}
    assert ends(Reconciliation([one, tree("two", *renamed.values())])) == set(renamed.items())


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.text("aA_1 /", min_size=1, max_size=6), min_size=1, max_size=30, unique=True))
def test_a_copy_gives_the_identity_however_alike_its_names_are(tree, paths):
    one = tree("one", *(f"x{path}x".replace("//", "/x/").replace("//", "/") for path in paths))
    assert ends(Reconciliation([one, replace(one, name="two")])) == {(e.id, e.id) for e in one.elements}


@pytest.mark.parametrize(("kind", "code"), [("class", "c{}"), ("field", "Q{}a"), ("field", "var_{}")])
def test_numbered_codes_that_two_schemas_share_by_chance_do_not_outweigh_their_labels(kind, code):
    def coded(name, *labels):
        ids = map(code.format, range(1, 9))
        return Schema(
            name,
            "",
            tuple(Element(id, (id,), kind=kind, label=label) for id, label in zip(ids, labels, strict=False)),
        )

    schemas = coded("a", "Barley", "Irrigation", "Tractors"), coded("b", "Tractor", "Poetry", "Barley")
    found = {(link.source_element, link.target_element) for link in Reconciliation(schemas).links()}
    assert found == {(code.format(1), code.format(3)), (code.format(3), code.format(1))}
