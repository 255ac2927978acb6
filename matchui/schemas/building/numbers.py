"""Numbers as people type them."""

import math
import re

from matchui.schemas.errors import InputError


def _number_pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?", re.ASCII)


PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
PLAIN_SIGNS = str.maketrans("\N{MINUS SIGN}\xa0\u202f\u2009０１２３４５６７８９．", "-   0123456789.")
TO_PYTHON = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def parse_number(text: str) -> float:
    """Read `0.8`, `0,8`, `80%`, `1,234.5` or `1.234,5`. A lone point or comma is the decimal mark."""
    for decimal in ",." if "," in text else ".,":
        if plain := plain_spelling(text, decimal):
            return plain_value(plain)
    raise InputError(f"{text.strip()!r} is not a number")


def plain_spelling(text: str, decimal: str) -> str | None:
    """The same digits with a decimal point and no grouping, if they are a finite number with this mark."""
    if len(text) < 20 and text.isascii() and text.isdigit():
        return text
    text = text.translate(PLAIN_SIGNS).strip()
    digits = text.removesuffix("%").rstrip()
    if not PATTERNS[decimal].fullmatch(digits):
        return None
    plain = digits.translate(TO_PYTHON[decimal]) + ("%" if text.endswith("%") else "")
    return plain if math.isfinite(plain_value(plain)) else None


def plain_value(plain: str) -> float:
    return float(plain[:-1]) / 100 if plain.endswith("%") else float(plain)
