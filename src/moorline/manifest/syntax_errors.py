"""The YAML parser's errors, reworded to say what to do."""

import re

import yaml

from moorline.manifest.encoding import TOO_DEEP, Unreadable

_TEMPLATE = re.compile(r"(?:^|[\s\[,:-])\{[{%]")
_RENDER = "this looks like an unrendered template; render it first (helm template), or put the text in quotes"
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_BY_LINE = (
    (re.compile(r"^[ -]*\t"), "indent with spaces, not tabs"),
    (re.compile("^ *[\xa0\u2000-\u200b\u3000]"), "indent with plain spaces, not non-breaking or wide ones"),
    (re.compile(r"^(?:<{7}|={7}|>{7})"), "resolve the merge conflict"),
    (re.compile(r"^```"), "remove the Markdown fence"),
)
# These read as text, so the parser may only stumble on the line after.
_BY_NEARBY_LINE = (
    (re.compile("[^:]*:[\xa0\u2000-\u200b\u3000]"), "replace the non-breaking space after the colon"),
    (re.compile(r"\s*/[/*]"), "remove the comment, since only # starts one"),
)
_BY_PROBLEM = (
    ("mapping values are not allowed", "check the indentation, and quote any value that contains ': '"),
    ("escape", "double the backslash, or use single quotes"),
    ("quoted scalar", "close the quote"),
    ("flow", "close the bracket, and put commas between its items"),
    ("simple key", "write it as `key: value`, with a space after the colon"),
    ("document start", "put a line of `---` between documents"),
    ("cannot start any token", "put the value in quotes"),
    ("alias", "put a value that starts with * in quotes"),
)


def explain(error: yaml.YAMLError, text: str, first_line: int) -> Unreadable:
    """What to tell the user about a parser's error in `text`, which starts at `first_line`."""
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        found = _CONTROL.search(text)
        if found is None:
            return Unreadable("invalid YAML; save the file as UTF-8", first_line)
        return Unreadable(
            f"control character U+{ord(found[0]):04X}; remove it, or write it as an escape in double quotes",
            first_line + text.count("\n", 0, found.start()),
        )
    # The parser's own count of lines also goes up at characters such as U+2028.
    at = text.count("\n", 0, error.problem_mark.index)
    if "nesting depth" in str(error.problem):
        # libyaml scans ahead, so it can meet its own limit before ours is met.
        return Unreadable(TOO_DEEP, first_line + at)
    lines = text.removesuffix("\n").split("\n")
    context = error.context or ""
    began = text.count("\n", 0, error.context_mark.index) if error.context_mark else at
    # The parser notices these only later on, often at the end of the file.
    if "quoted scalar" in context or "simple key" in context or at >= len(lines):
        at = began
    at = min(at, len(lines) - 1)
    detail = f"{error.problem} {context}".strip()
    if began < at and "flow" in context:
        detail += f" begun on line {first_line + began}"
    hints = [hint for pattern, hint in _BY_LINE if pattern.match(lines[at])]
    near = lines[max(at - 1, 0) : at + 1]
    hints += [hint for pattern, hint in _BY_NEARBY_LINE if any(map(pattern.match, near))]
    for index in (at, max(at - 1, 0), min(began, at)):
        if not hints and _TEMPLATE.search(lines[index]):
            return Unreadable(_RENDER, first_line + index, code="template")
    hints += [hint for words, hint in _BY_PROBLEM if words in detail]
    hint = hints[0] if hints else "check the indentation and quotes here and on the line above"
    return Unreadable(f"invalid YAML: {detail}; {hint}", first_line + at)


def with_template_hint(error: Unreadable, text: str, first_line: int) -> Unreadable:
    """`name: {{ x }}` is valid YAML, a mapping as a key, but nobody means it so."""
    if error.line and error.code == "complex-key":
        lines = text.split("\n")
        if _TEMPLATE.search(lines[min(error.line - first_line, len(lines) - 1)]):
            return Unreadable(_RENDER, error.line, code="template")
    return error
