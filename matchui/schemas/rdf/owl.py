"""OWL and RDFS: an element a named class or property."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from rdflib import Graph, Literal, Namespace, URIRef
from rdflib.namespace import DC, DCTERMS, OWL, RDF, RDFS, SKOS, XSD
from rdflib.term import Node

from matchui.schemas.building.tree import Options, check_element_count, listing, option_facts, unused_name
from matchui.schemas.building.types import value_type, xsd_type
from matchui.schemas.errors import InputError
from matchui.schemas.input.files import naming_errors
from matchui.schemas.input.sources import Source
from matchui.schemas.model import Element, Kind, Schema, ValueType
from matchui.schemas.rdf.graphs import BoundedGraph, add_file, missing_imports

OBO = Namespace("http://www.geneontology.org/formats/oboInOwl#")
SCHEMA_ORG = (Namespace("http://schema.org/"), Namespace("https://schema.org/"))
SKOS_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
LABELS = (SKOS.prefLabel, SKOS_XL.prefLabel, RDFS.label)
SYNONYMS = (SKOS.altLabel, SKOS_XL.altLabel, OBO.hasExactSynonym, OBO.hasRelatedSynonym)
OBO_DEFINITION = URIRef("http://purl.obolibrary.org/obo/IAO_0000115")
DESCRIPTIONS = (
    SKOS.definition,
    OBO_DEFINITION,
    OBO.hasDefinition,
    RDFS.comment,
    DCTERMS.description,
    DC.description,
    SKOS.scopeNote,
)
SKOS_LINKS = {SKOS.broader, SKOS.narrower, SKOS.related, SKOS.topConceptOf, SKOS.inScheme}
SKOS_LINKS |= {SKOS.exactMatch, SKOS.closeMatch, SKOS.broadMatch, SKOS.narrowMatch, SKOS.relatedMatch}
DOMAINS = (RDFS.domain, *(space.domainIncludes for space in SCHEMA_ORG))
RANGES = (RDFS.range, *(space.rangeIncludes for space in SCHEMA_ORG))
OBJECT_PROPERTIES: tuple[Node, ...] = (OWL.ObjectProperty, OWL.TransitiveProperty, OWL.SymmetricProperty)
OBJECT_PROPERTIES += (OWL.AsymmetricProperty, OWL.ReflexiveProperty, OWL.IrreflexiveProperty)
SCHEMA_ORG_TYPES: dict[Node, ValueType] = {
    space[name]: value_type(name) or "text"
    for space in SCHEMA_ORG
    for name in ("Text", "URL", "Number", "Integer", "Float", "Boolean", "Date", "DateTime", "Time")
}
"""It declares these as classes."""
OTHER_PROPERTIES = (RDF.Property, OWL.FunctionalProperty, OWL.InverseFunctionalProperty)
BUILT_IN = tuple(str(namespace) for namespace in (OWL, RDF, RDFS, XSD))
SETS = (OWL.unionOf, OWL.intersectionOf)
KINDS: tuple[Kind, ...] = ("class", "object property", "data property")


def read(source: Source, name: str) -> Schema:
    graph, files = BoundedGraph(), source.given.needed_by(source.path)
    add_file(graph, source.path, source.decode)
    for part in files[1:]:
        with naming_errors(part):
            add_file(graph, part, source.decode)
    kinds = _kinds(graph)
    outside = _only_pointed_to(graph, kinds)
    kinds = {term: kind for term, kind in kinds.items() if term not in outside}
    if not kinds:
        unfetched = f", and {graph.remote_contexts[0]} is never fetched" if graph.remote_contexts else ""
        raise InputError(f"it declares no classes or properties{unfetched}")
    check_element_count(len(kinds))
    ids = _ids(graph, kinds)
    elements = [_element(graph, term, kind, ids) for term, kind in kinds.items()]
    notes = _notes(graph, ids, missing_imports(graph, files), outside)
    return Schema(name, "OWL", tuple(_in_tree_order(elements)), tuple(notes))


def _local(term: Node) -> str:
    iri = str(term).rstrip("/#")
    return re.split("#" if "#" in iri else "/" if "/" in iri else ":", iri)[-1] or str(term)


def _is_datatype(graph: Graph, term: Node) -> bool:
    return (
        str(term).startswith(str(XSD))
        or term in (RDFS.Literal, RDF.langString, RDF.PlainLiteral, RDF.XMLLiteral, RDF.HTML)
        or (term, RDF.type, RDFS.Datatype) in graph
    )


def _kinds(graph: Graph) -> dict[Node, Kind]:
    """Every class and property, declared as such or only used as one."""
    kinds: dict[Node, Kind] = {}
    is_thesaurus = (None, RDF.type, SKOS.Concept) in graph
    built_in = (*BUILT_IN, str(SKOS)) if is_thesaurus else BUILT_IN

    def found(kind: Kind, terms: Iterable[Node]) -> None:
        for term in terms:
            is_own = isinstance(term, URIRef) and not str(term).startswith(built_in)
            if is_own and not _is_datatype(graph, term):
                kinds.setdefault(term, kind)

    def typed(*types: Node) -> list[Node]:
        return [term for kind in types for term in graph.subjects(RDF.type, kind)]

    def having(*predicates: Node) -> list[Node]:
        return [term for predicate in predicates for term in graph.subjects(predicate)]

    found("class", typed(OWL.Class, RDFS.Class, OWL.DeprecatedClass))
    found("class", typed(SKOS.Concept, *graph.subjects(RDFS.subClassOf, SKOS.Concept)))
    # Thesauri often leave the type to be inferred.
    found("class", having(SKOS.broader, SKOS.narrower, SKOS.topConceptOf))
    found("class", graph.objects(None, SKOS.hasTopConcept))
    found("data property", typed(OWL.DatatypeProperty))
    found("object property", typed(*OBJECT_PROPERTIES))
    annotations = set(typed(OWL.AnnotationProperty))
    described = having(RDFS.domain, RDFS.range, RDFS.subPropertyOf)
    for term in {*typed(*OTHER_PROPERTIES), *described} - annotations:
        found("data property" if _holds_data(graph, term) else "object property", [term])
    found("class", (term for pair in graph.subject_objects(RDFS.subClassOf) for term in pair))
    for term, kind in list(kinds.items()):
        if kind != "class":
            found("class", _related(graph, term, DOMAINS + RANGES if kind == "object property" else DOMAINS))
    return kinds


def _only_pointed_to(graph: Graph, terms: Iterable[Node]) -> set[Node]:
    """Concepts of which a thesaurus says nothing in words, as an extract does of those around it."""
    if (None, SKOS.prefLabel, None) not in graph and (None, SKOS_XL.prefLabel, None) not in graph:
        return set()

    def is_bare(term: Node) -> bool:
        said = graph.predicate_objects(term)
        return all(how in SKOS_LINKS or (how, what) == (RDF.type, SKOS.Concept) for how, what in said)

    def is_pointed_to(term: Node) -> bool:
        ways = set(graph.predicates(None, term))
        heads_a_branch = {SKOS.hasTopConcept, SKOS.broader} <= ways
        return not heads_a_branch and not ways.isdisjoint({SKOS.hasTopConcept, SKOS.member, *SKOS_LINKS})

    return {term for term in terms if is_bare(term) and is_pointed_to(term)}


def _holds_data(graph: Graph, term: Node) -> bool:
    ranges, above = _related(graph, term, RANGES), graph.objects(term, RDFS.subPropertyOf)
    if ranges and all(value in SCHEMA_ORG_TYPES for value in ranges):
        return True
    inherits = any((other, RDF.type, OWL.DatatypeProperty) in graph for other in above)
    return inherits or any(_is_datatype(graph, value) for value in ranges)


def _ids(graph: Graph, terms: Iterable[Node]) -> dict[Node, str]:
    """Local names. Where two namespaces share one, the larger keeps it and the other gets its prefix."""
    spaces: defaultdict[str, list[Node]] = defaultdict(list)
    for term in sorted(terms, key=str):
        spaces[str(term).removesuffix(_local(term))].append(term)
    prefixes = {str(namespace): prefix for prefix, namespace in graph.namespaces()}
    ids: dict[Node, str] = {}
    taken: set[str] = set()
    for space in sorted(spaces, key=lambda space: -len(spaces[space])):
        for term in spaces[space]:
            name = _local(term)
            if name in taken:
                name = f"{prefixes[space]}:{name}" if prefixes.get(space) else str(term)
            ids[term] = unused_name(name, taken)
            taken.add(ids[term])
    return ids


def _items(graph: Graph, cell: Node | None) -> Iterator[Node]:
    """The members of an RDF list, which a faulty file may bend into a ring."""
    seen = set()
    while cell is not None and cell not in seen:
        seen.add(cell)
        yield from graph.objects(cell, RDF.first)
        cell = graph.value(cell, RDF.rest)


def _related(
    graph: Graph, term: Node, predicates: Iterable[Node], opened: Iterable[Node] = SETS
) -> list[Node]:
    """The objects of these predicates, with the members of unnamed unions and intersections."""
    found = [value for predicate in predicates for value in graph.objects(term, predicate)]
    seen = set(found)
    for value in found:
        if not isinstance(value, URIRef):
            members = {item for how in opened for item in _items(graph, graph.value(value, how))} - seen
            seen |= members
            found += members
    return sorted(found, key=str)


def _texts(graph: Graph, term: Node, predicates: Iterable[Node]) -> list[str]:
    """Distinct texts, English and untagged ones first."""
    ranked = []
    for rank, predicate in enumerate(predicates):
        for value in graph.objects(term, predicate):
            # SKOS-XL and older OBO ontologies put the text on a node of its own.
            literal = graph.value(value, SKOS_XL.literalForm) or graph.value(value, RDFS.label) or value
            if isinstance(literal, Literal) and literal.strip():
                foreign = not (literal.language or "en").lower().startswith("en")
                ranked.append((foreign, rank, " ".join(literal.split())))
    return list(dict.fromkeys(text.encode(errors="replace").decode() for *_, text in sorted(ranked)))


def _element(graph: Graph, term: Node, kind: Kind, ids: dict[Node, str]) -> Element:
    def named(terms: Iterable[Node]) -> tuple[str, ...]:
        return tuple(sorted({ids[other] for other in terms if other in ids}))

    above = _related(graph, term, (RDFS.subClassOf, RDFS.subPropertyOf, SKOS.broader), [OWL.intersectionOf])
    above += graph.subjects(SKOS.narrower, term)
    for definition in [term, *graph.objects(term, OWL.equivalentClass)]:
        above += _items(graph, graph.value(definition, OWL.intersectionOf))
    ranges = _related(graph, term, RANGES)
    datatype, declared_type = _datatype(graph, ranges) if kind == "data property" else ("", "")
    label, *other_labels = _texts(graph, term, LABELS) or [""]
    synonyms = dict.fromkeys(other_labels + _texts(graph, term, SYNONYMS))
    return Element(
        id=ids[term],
        path=(_local(term),),
        kind=kind,
        type=datatype,
        declared_type=declared_type,
        label=label,
        description=next(iter(_texts(graph, term, DESCRIPTIONS)), ""),
        synonyms=tuple(text for text in synonyms if text != label),
        iri=str(term),
        broader=named(other for other in above if other != term),
        domain=named(_related(graph, term, DOMAINS)),
        range=named(value for value in ranges if kind != "data property" or value not in SCHEMA_ORG_TYPES),
        inverse=named([*graph.objects(term, OWL.inverseOf), *graph.subjects(OWL.inverseOf, term)]),
        **option_facts(_options(graph, [term, *graph.objects(term, OWL.equivalentClass), *ranges])),
    )


def _datatype(graph: Graph, ranges: list[Node]) -> tuple[ValueType, str]:
    bases = [graph.value(value, OWL.onDatatype) or value for value in ranges]
    names = {base: _local(base) for base in bases if isinstance(base, URIRef)}
    types = {SCHEMA_ORG_TYPES.get(base) or xsd_type(name) for base, name in names.items()}
    return types.pop() if len(types) == 1 else "", " or ".join(sorted(set(names.values())))


def _options(graph: Graph, terms: list[Node]) -> Options:
    members = [item for term in terms for item in _items(graph, graph.value(term, OWL.oneOf))]
    return {
        _local(item) if isinstance(item, URIRef) else str(item): next(iter(_texts(graph, item, LABELS)), "")
        for item in members
    }


def _in_tree_order(elements: list[Element]) -> Iterator[Element]:
    """Hang each element under its first broader one. In a ring, one member becomes a root."""
    elements = sorted(elements, key=lambda element: (KINDS.index(element.kind), element.id))
    children = defaultdict(list)
    for element in elements:
        if element.broader:
            children[element.broader[0]].append(element)
    by_id = {element.id: element for element in elements}
    placed = set()
    for root in sorted(elements, key=lambda element: bool(element.broader)):
        climbed = set()
        while root.broader and root.id not in placed and root.id not in climbed:
            climbed.add(root.id)
            root = by_id[root.broader[0]]
        waiting = [root]
        while waiting:
            element = waiting.pop()
            if element.id not in placed:
                placed.add(element.id)
                yield element if element is root else replace(element, parent=element.broader[0])
                waiting += reversed(children[element.id])


def _notes(graph: BoundedGraph, ids: dict[Node, str], missing: list[str], outside: set[Node]) -> list[str]:
    typed = graph.subject_objects(RDF.type)
    individuals = {term for term, kind in typed if kind in ids or kind == OWL.NamedIndividual} - ids.keys()
    annotations = set(graph.subjects(RDF.type, OWL.AnnotationProperty)) - ids.keys()
    subjects = {
        "Ontologies that it imports were not given, and so not opened": missing,
        "Contexts are never fetched, so what only these define is missing": list(set(graph.remote_contexts)),
        "Concepts that are pointed to but not described were left out": list(map(_local, outside)),
        "Names used in several namespaces were qualified": [ids[t] for t in ids if ids[t] != _local(t)],
        "Individuals were left out": [_local(term) for term in individuals if isinstance(term, URIRef)],
        "Annotation properties were left out": list(map(_local, annotations)),
    }
    return [listing(message, sorted(names)) for message, names in subjects.items() if names]
