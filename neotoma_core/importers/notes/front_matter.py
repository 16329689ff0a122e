"""The blocks of YAML, TOML or JSON at the top of a note."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

import yaml

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.decoding import without_surrogates
from neotoma_core.model.records import JSON_DECODER, MAX_DEPTH, plain
from neotoma_core.model.values.text import Json

_MAX_BLOCK = 200_000
_BLOCK = re.compile(r"(?ms)\s*^(?:-{3,}[ \t]*\n(.*?)^(?:-{3,}|\.\.\.)|\+{3,}[ \t]*\n(.*?)^\+{3,})[ \t]*$")
_YAML_KEY = re.compile(r"""("[^"\n]+"|'[^'\n]+'|[^\s#:\-"'][^:\n]{0,80}):(?:\s|$)""")
_DEEP_KEY = re.compile(rf"""(?m)^[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{MAX_DEPTH}}}""")
_DEEP_BLOCK = re.compile(rf"(?m)^ *+(?:[-?:] ++){{{MAX_DEPTH}}}")
_FAULTS = (yaml.YAMLError, ValueError, RecursionError, OverflowError, NeotomaError)


def split(text: str, name: str) -> tuple[list[tuple[str, Json]], str, bool]:
    """Return the keys and values of a note's front matter, its body, and whether a broken block stayed in the body."""
    pairs: list[tuple[str, Json]] = []
    if text.startswith("{"):
        with suppress(*_FAULTS):
            found, end = JSON_DECODER.raw_decode(text)
            pairs, text = list(plain(found, "front matter").items()), text[end:]
    while block := _BLOCK.match(text, 0, _MAX_BLOCK):
        if _is_too_deep(block[1] or block[2] or ""):
            cause = f"The front matter of {name} is nested more than {MAX_DEPTH} levels deep. Flatten it."
            raise NeotomaError(cause, code="too_large", file=name)
        more = _yaml(block[1], is_first=not pairs) if block[2] is None else _toml(block[2])
        if more is None:
            return pairs, text, not pairs and (block[2] is not None or bool(_YAML_KEY.match(block[1])))
        pairs, text = pairs + more, text[block.end() :]
    return pairs, text, False


def _is_too_deep(block: str) -> bool:
    """Measure a block's nesting before it is parsed, since the parsers' time grows with the square of it."""
    steps = (1 if bracket in "[{" else -1 for bracket in re.findall(r"[\[\]{}]", block))
    depth = max(accumulate(steps, lambda level, step: max(level + step, 0)), default=0)
    indents = {len(indent) for indent in re.findall(r"(?m)^ +(?=[^\s:]+:$|-$)", block)}
    return max(depth, len(indents)) > MAX_DEPTH or bool(_DEEP_KEY.search(block) or _DEEP_BLOCK.search(block))


def _toml(block: str) -> list[tuple[str, Json]] | None:
    with suppress(*_FAULTS):
        return list(plain(tomllib.loads(block, parse_float=str), "front matter").items())
    return None


def _yaml(block: str, is_first: bool) -> list[tuple[str, Json]] | None:
    """Read a block whole or, if it is broken, key by key. Prose between two rules is no block."""
    if not is_first and not re.match(r"[a-z][\w-]*:", block):
        return None
    if (pairs := _mapping(block)) is not None:
        return pairs
    pairs = []
    for entry in filter(str.strip, re.split(r"\n(?=[^\s-])", block)):
        if key := _YAML_KEY.match(entry):
            pairs += _mapping(entry) or [(key[1].strip("\"' "), entry[key.end() :].strip())]
        elif not entry.lstrip().startswith("#") or "\n" in entry.strip():
            return None
    return pairs or (None if block.strip() else [])


def _mapping(source: str) -> list[tuple[str, Json]] | None:
    with suppress(*_FAULTS):
        node = yaml.compose(source, yaml.BaseLoader)
        if isinstance(node, yaml.MappingNode):
            # Aliases can make a few lines stand for any amount of data.
            budget = iter(range(len(source) + 1000))
            return [(_key(key, source), _value(value, source, budget)) for key, value in node.value]
    return None


def _key(node: yaml.Node, source: str) -> str:
    return without_surrogates(node.value) if isinstance(node, yaml.ScalarNode) else _typed(node, source)


def _typed(node: yaml.Node, source: str) -> str:
    return source[node.start_mark.index : node.end_mark.index]


def _value(node: yaml.Node, source: str, budget: Iterator[int], depth: int = 0) -> Json:
    """Return a node with each scalar as its text, so that `no`, `012345` and `1.10` stay as they were typed."""
    if next(budget, None) is None or depth > 32:
        raise ValueError("too large")
    if isinstance(node, yaml.ScalarNode):
        if node.value == "" and (tags := re.match(r"[ \t]+(#\w.*)", source[node.end_mark.index :])):
            return tags[1]  # To YAML, `tags: #home` is a comment.
        return without_surrogates(node.value)
    if re.fullmatch(r"\[\[[^\[\]]*\]\]|\{\{.*\}\}", typed := _typed(node, source)):
        return typed
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, source, budget, depth + 1) for item in node.value]
    return {_key(key, source): _value(value, source, budget, depth + 1) for key, value in node.value}
