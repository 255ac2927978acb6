"""Networks written as outlines, in which elements of two schemas are linked if they share a tag.

    schema NAME [target]
    PATH"LABEL" =TAG,TAG ; DESCRIPTION | FIELD"LABEL"{OPTION/OPTION}:TYPE*>TABLE =TAG ; DESCRIPTION | ...
    ontology NAME
    CLASS<SUPERCLASS =TAG | PROPERTY(DOMAIN,RANGE) =TAG | ...

A line of a schema is a group with its fields; the path `-` is no group. `*` marks a key and `>` a foreign key.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

from benchmarks.quality.networks import Benchmark
from matchui.matching.network import Network
from matchui.schemas.model import Element, Kind, Schema, ValueType

FOLDER = Path(__file__).with_name("written")
TYPES: dict[str, ValueType] = {"": "text", "i": "integer", "n": "number", "d": "date", "b": "boolean"}
_ITEM = re.compile(r"(.+?)(?: =(\S+))?(?: ; (.*))?")
_FIELD = re.compile(r'([^"{:*>]+)(?:"(.*)")?(?:\{(.*)\})?:?(\w?)(\*?)>?(.*)')
_TERM = re.compile(r"([^<(]+)(?:<(.+)|\(([^,]+),?(.*)\))?")

Tagged = tuple[Element, str]


def written_networks() -> list[Benchmark]:
    return [_network(path) for path in sorted(FOLDER.glob("*.txt"))]


def _network(path: Path) -> Benchmark:
    schemas, target, tagged = [], None, defaultdict(list)
    for block in re.split(r"\n(?=schema |ontology )", path.read_text("utf-8").strip())[1:]:
        heading, *lines = block.splitlines()
        form, name, *is_target = heading.split()
        found = [each for line in lines for each in (_group if form == "schema" else _terms)(line)]
        schemas.append(Schema(name, form, tuple(element for element, _ in found)))
        target = name if is_target else target
        for element, tags in found:
            for tag in filter(None, tags.split(",")):
                tagged[tag].append((name, element.id))
    network = Network(schemas, target)
    numbers = (sorted(network.element_number(*end) for end in ends) for ends in tagged.values())
    links = (ends for alike in numbers for ends in combinations(alike, 2))
    reference = frozenset(ends for ends in links if tuple(network.schema_of[[*ends]]) in network.pairs)
    return Benchmark(path.stem, network, frozenset(network.pairs), reference)


def _group(line: str) -> Iterator[Tagged]:
    (text, tags, description), *fields = (_parts(_ITEM, item) for item in line.split(" | "))
    id, label, *_ = _parts(_FIELD, text)
    path = () if id == "-" else tuple(id.split("/"))
    if path:
        above = "/".join(path[:-1]) or None
        yield Element(id, path, above, "group", label=label, description=description), tags
    # They were written in much the same order in each schema, which real ones seldom are.
    for text, tags, description in random.Random(line).sample(fields, len(fields)):
        name, label, options, type, key, table = _parts(_FIELD, text)
        own, parent = (*path, name), id if path else None
        field = Element(
            "/".join(own),
            own,
            parent,
            type=TYPES[type],
            label=label,
            description=description,
            key=bool(key),
            options=tuple(filter(None, options.split("/"))),
            references=table,
        )
        yield field, tags


def _terms(line: str) -> Iterator[Tagged]:
    for text, tags, _ in (_parts(_ITEM, item) for item in line.split(" | ")):
        name, *related = _parts(_TERM, text)
        broader, domain, range = ((each,) if each else () for each in related)
        kind: Kind = "object property" if range else "data property" if domain else "class"
        yield (
            Element(name, (name,), related[0] or None, kind, broader=broader, domain=domain, range=range),
            tags,
        )


def _parts(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    if not (found := pattern.fullmatch(text)):
        raise ValueError(f"cannot read {text!r}")
    return found.groups("")
