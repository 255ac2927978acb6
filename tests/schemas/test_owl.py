import pytest
from rdflib import Graph

PREFIXES = """@prefix : <http://example.org/o#> . @prefix other: <http://example.org/other/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
LIBRARY = f"""{PREFIXES}
:Person a owl:Class ; rdfs:subClassOf owl:Thing ; rdfs:label "Mensch"@de, "person"@en ;
    skos:altLabel "human" ; rdfs:comment "Someone, naïve or not" .
:Author rdfs:subClassOf :Person, :Source, [ a owl:Restriction ; owl:onProperty :wrote ] .
:Poet a owl:Class ; owl:equivalentClass [ owl:intersectionOf ( :Author [ a owl:Restriction ] ) ] .
:wrote a owl:ObjectProperty ; rdfs:domain :Author ; rdfs:range [ owl:unionOf ( :Book :Paper ) ] .
:by a owl:ObjectProperty ; owl:inverseOf :wrote .
:born a owl:FunctionalProperty ; rdfs:domain :Person ; rdfs:range xsd:date .
:cover a owl:DatatypeProperty ; rdfs:range [ owl:oneOf ( "hard" "soft" ) ] .
"""


def test_classes_have_words_and_a_hierarchy(read):
    found = read("o.ttl", LIBRARY).by_id
    person, author = found["Person"], found["Author"]

    assert (person.label, person.synonyms) == ("person", ("Mensch", "human"))
    assert (person.description, person.iri) == ("Someone, naïve or not", "http://example.org/o#Person")
    assert (author.kind, author.parent, author.broader) == ("class", "Person", ("Person", "Source"))
    assert (person.parent, found["Poet"].parent) == (None, "Author")


def test_properties_have_a_domain_a_range_and_an_inverse(read):
    found = read("o.ttl", LIBRARY).by_id
    wrote, born = found["wrote"], found["born"]

    assert (wrote.kind, wrote.domain, wrote.range) == ("object property", ("Author",), ("Book", "Paper"))
    assert (wrote.inverse, found["by"].inverse) == (("by",), ("wrote",))
    assert (born.kind, born.type, born.range) == ("data property", "date", ())
    assert found["cover"].options == ("hard", "soft")


@pytest.mark.parametrize(
    ("syntax", "encoding"),
    [("xml", "utf-8"), ("xml", "iso-8859-1"), ("xml", "utf-16"), ("turtle", "utf-8-sig"), ("nt", "utf-8")],
)
def test_the_syntax_is_told_by_the_content(read, syntax, encoding):
    text = Graph().parse(data=LIBRARY).serialize(format=syntax).replace("utf-8", encoding)
    assert read("o.owl", text.encode(encoding)).elements == read("o.ttl", LIBRARY).elements


def test_a_name_in_two_namespaces_gives_two_elements(read):
    schema = read("o.ttl", PREFIXES + ":Cat rdfs:subClassOf other:Cat . :Dog a owl:Class .")
    assert {e.id: e.parent for e in schema.elements} == {"Cat": "other:Cat", "other:Cat": None, "Dog": None}


def test_a_ring_of_superclasses_is_still_a_tree(read):
    schema = read(
        "o.ttl", PREFIXES + ":B rdfs:subClassOf :C . :C rdfs:subClassOf :B . :A rdfs:subClassOf :C ."
    )
    assert [(e.id, e.parent) for e in schema.elements] == [("C", None), ("A", "C"), ("B", "C")]


def test_an_import_is_noted_and_not_opened(save, read):
    other = save("other.ttl", PREFIXES + ":Secret a owl:Class .")
    schema = read("o.ttl", f"{PREFIXES}<> owl:imports <{other.as_uri()}> . :A a owl:Class .")
    assert list(schema.by_id) == ["A"]
    assert "other.ttl" in schema.notes[0]


def test_a_relative_iri_does_not_show_the_folder(read):
    assert read("o.ttl", PREFIXES + "<#A> a owl:Class .").elements[0].iri == "file:///o.ttl#A"


def test_rdf_xml_keeps_text_of_many_lines_and_hides_the_folder(read):
    text = """<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        xmlns="http://www.w3.org/2000/01/rdf-schema#">
        <Class r:ID="A"><comment>salt\n&amp;\npepper</comment></Class></r:RDF>"""
    (found,) = read("o.owl", text).elements
    assert (found.description, found.iri) == ("salt & pepper", "file:///o.owl#A")


def test_ordinary_entities_are_expanded(read):
    text = """<!DOCTYPE RDF [<!ENTITY w3 "http://www.w3.org/"><!ENTITY owl "&w3;2002/07/owl#">]>
        <r:RDF xmlns:r="&w3;1999/02/22-rdf-syntax-ns#" xmlns="&owl;"><Class r:ID="A"/></r:RDF>"""
    assert list(read("o.owl", text).by_id) == ["A"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PREFIXES + "unknown:A a owl:Class .", "not valid Turtle on line 4"),
        (
            '<RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#">\n<li/></RDF>',
            "not valid RDF/XML on line 2",
        ),
        (PREFIXES, "no classes or properties"),
        ("<!DOCTYPE html><html/>", "web page"),
        ('<Ontology xmlns="http://www.w3.org/2002/07/owl#"><Declaration/></Ontology>', "OWL/XML"),
        ("Prefix(:=<urn:o>)\nOntology()", "functional"),
    ],
)
def test_a_bad_ontology_is_refused_with_the_cause(refusal, text, cause):
    assert cause in refusal("o.owl", text)


def test_a_thesaurus_needs_no_types_and_may_keep_its_labels_apart(read):
    text = """@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
        :all skos:hasTopConcept :animal .
        :cat skos:broader :animal ; xl:prefLabel [ xl:literalForm "Cat" ] ; skos:scopeNote "Felines" ;
            xl:altLabel [ xl:literalForm "Puss" ] .
        :Breed rdfs:subClassOf skos:Concept . :manx a :Breed ."""
    found = read("o.ttl", PREFIXES + text).by_id
    cat = found["cat"]
    assert (cat.parent, cat.label, cat.synonyms, cat.description) == ("animal", "Cat", ("Puss",), "Felines")
    assert "manx" in found and "all" not in found


def test_the_terms_of_skos_itself_are_no_part_of_a_thesaurus(read):
    text = "skos:Concept a owl:Class . :cat a skos:Concept ; skos:prefLabel 'Cat' ."
    assert list(read("o.ttl", PREFIXES + text).by_id) == ["cat"]


def test_the_kind_of_a_property_follows_from_what_is_said_of_it(read):
    text = """:above a owl:AsymmetricProperty . :name a owl:DatatypeProperty . :nick rdfs:subPropertyOf :name .
        :born rdfs:range <https://schema.org/Date> ."""
    found = {e.id: (e.kind, e.type) for e in read("o.ttl", PREFIXES + text).elements}
    assert found == {
        "above": ("object property", ""),
        "born": ("data property", "date"),
        "name": ("data property", ""),
        "nick": ("data property", ""),
    }


def test_concepts_that_are_only_pointed_to_are_left_out(read):
    text = """:all skos:hasTopConcept :far, :near . :other a skos:Concept .
        :near skos:prefLabel "Near" ; skos:topConceptOf :all ; skos:related :other ."""
    schema = read("o.ttl", PREFIXES + text)
    assert list(schema.by_id) == ["near"] and schema.notes[0].endswith("left out: far, other.")


def test_an_obo_definition_on_a_node_of_its_own_is_the_description(read):
    text = """@prefix obo: <http://www.geneontology.org/formats/oboInOwl#> .
        :gill a owl:Class ; obo:hasDefinition [ rdfs:label "Breathes" ] ."""
    assert read("o.ttl", PREFIXES + text).by_id["gill"].description == "Breathes"
