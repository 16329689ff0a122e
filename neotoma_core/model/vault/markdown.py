"""The prose of a Markdown text, and the wikilinks in it."""

import re
from collections.abc import Iterator

WIKILINK = re.compile(r"(?<!\\)!?\[\[([^\[\]\n|#^]*+)([#^][^\[\]\n|]*+)?(?:\|([^\[\]\n]*+))?\]\]")
"""Its groups are the target, the heading or block, and the label."""

_FENCE = re.compile(r"[ \t>]*+(?:[-*+] ++)?(`{3,}+(?!.*`)|~{3,}+)(.*)")
_LIST_ITEM = re.compile(r"[ \t>]*+(?:[-*+]|\d+[.)])(?:\s|$)")
_INLINE_CODE = re.compile(r"(?<!`)(`{1,3}+)(?!`).{1,2000}?(?<!`)\1(?!`)")


def prose_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that are outside blocks of code, each with its number from 1."""
    fence, in_list, may_be_code = "", False, True
    for number, line in enumerate(text.split("\n"), 1):
        found = _FENCE.match(line)
        is_indented = line.startswith(("    ", "\t"))
        if fence:
            fence = "" if found and found[1].startswith(fence) and not found[2].strip() else fence
        elif not line.strip():
            may_be_code = not in_list
        # Outliners indent a list under a paragraph, where Markdown would see code.
        elif is_indented and may_be_code and not _LIST_ITEM.match(line):
            continue
        elif found:
            fence = found[1]
        else:
            in_list, may_be_code = bool(_LIST_ITEM.match(line)) or (in_list and line[0].isspace()), False
            yield number, line


def wikilinks(text: str) -> Iterator[re.Match[str]]:
    """Yield the wikilinks that are outside code."""
    for _, line in prose_lines(text) if "[[" in text else ():
        if "[[" in line:
            yield from WIKILINK.finditer(_INLINE_CODE.sub(" ", line))


def target_of(link: re.Match[str]) -> str:
    """Return what a wikilink names. In a table, a backslash stands before its label."""
    return link[1].removesuffix("\\").strip()


def unbracketed(text: str) -> str:
    """Return the target of a text that is one wikilink, and any other text as it is."""
    return target_of(link) if text.startswith("[[") and (link := WIKILINK.fullmatch(text)) else text


def as_shown(text: str) -> str:
    """Return a line with each wikilink as a reader sees it."""
    return WIKILINK.sub(lambda link: (link[3] or target_of(link).rpartition("/")[2] or link[0]).strip(), text)
