"""Values built straight from the YAML parser's events, with no recursion and no node tree."""

import re
from collections.abc import Callable
from itertools import accumulate
from types import SimpleNamespace
from typing import Any

import yaml
from yaml.events import (
    AliasEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
    StreamEndEvent,
)

from moorline.manifest.encoding import MAX_DEPTH, TOO_DEEP, Unreadable
from moorline.manifest.positions import MERGE, Outline, OutlineKey
from moorline.manifest.scalars import as_key, as_value, resolve, resolve_tagged

MAX_ALIASED = 1_000_000
# A long string counts as several values: it is shared here, but not in a request.
_CHARACTERS_PER_VALUE = 64
_MERGE_TAGS = ("!", "tag:yaml.org,2002:merge")
_SURROGATE = re.compile("[\ud800-\udfff]")
_VALUE_EVENTS = frozenset((ScalarEvent, MappingStartEvent, SequenceStartEvent, AliasEvent))
_OTHER_LINE_BREAKS = "\x85\u2028\u2029"
_OPEN = object()
_FREE_MAPS = ("labels", "annotations", "selector", "matchLabels")


class YamlReader:
    """Reads the documents of one input, which share one allowance for what aliases expand to."""

    def __init__(self) -> None:
        self._allowance = MAX_ALIASED
        # Most scalars recur. Remembering them saves both resolving and storing them again.
        self._plain_keys: dict[str, OutlineKey] = {"<<": MERGE}
        self._plain_values: dict[str, Any] = {}

    def read(self, text: str, first_line: int) -> tuple[Any, Outline, bool]:
        """One document's value, its outline, and whether a key may be repeated in it."""
        try:
            events = event_source(text)
            has_other_breaks = not text.isascii() and any(each in text for each in _OTHER_LINE_BREAKS)
            return self._build(_with_plain_lines(events, text) if has_other_breaks else events, first_line)
        except yaml.YAMLError as error:
            from moorline.manifest.syntax_errors import explain

            raise explain(error, text, first_line) from None
        except Unreadable as error:
            from moorline.manifest.syntax_errors import with_template_hint

            raise with_template_hint(error, text, first_line) from None

    def _build(self, next_event: Callable[[], Any], first_line: int) -> tuple[Any, Outline, bool]:
        # This loop runs for every token of the input, hence one function and local names.
        outline = Outline()
        keys, lines, sizes = outline.keys, outline.lines, outline.sizes
        plain_keys, plain_values = self._plain_keys, self._plain_values
        anchors: dict[str, list[Any]] = {}  # name -> [value, row]
        stack: list[tuple[Any, OutlineKey, int, list[Any] | None]] = []
        root: list[Any] = []
        parent: Any = root
        in_mapping = repeated = False
        key: OutlineKey | None = None
        value: Any
        line = first_line
        try:
            while True:
                event = next_event()
                kind = type(event)
                if kind is MappingEndEvent or kind is SequenceEndEvent:
                    value = parent
                    parent, key, row, anchor = stack.pop()
                    in_mapping = type(parent) is dict
                    sizes[row] = len(keys) - row
                    if anchor:
                        anchor[0] = value
                elif in_mapping and key is None:
                    line = event.start_mark.line + first_line
                    if kind is ScalarEvent and event.implicit[0] and not event.anchor and not event.tag:
                        key = plain_keys.get(event.value)
                        if key is None:
                            key = plain_keys[event.value] = as_key(resolve(event.value))
                    else:
                        key = _unusual_key(event, anchors)
                        self._spend(len(str(key)) // _CHARACTERS_PER_VALUE if kind is AliasEvent else 0)
                    continue
                elif kind in _VALUE_EVENTS:
                    if key is None:
                        key = len(parent)
                        line = event.start_mark.line + first_line
                    row = len(keys)
                    keys.append(key)
                    lines.append(line)
                    sizes.append(1)
                    if kind is ScalarEvent:
                        if event.tag or event.anchor:
                            value = _scalar(event)
                            if event.anchor:
                                anchors[event.anchor] = [value, row]
                            value = as_value(value)
                        elif event.implicit[0]:
                            value = plain_values.get(event.value)
                            if value is None:
                                value = plain_values[event.value] = as_value(resolve(event.value))
                                if not event.value and key == "nodePort" and stack[-1][1] not in _FREE_MAPS:
                                    # A template with a missing value renders this, and a null would release the port.
                                    parent.pop(key, None)
                                    key = None
                                    continue
                        else:
                            value = event.value
                    elif kind is AliasEvent:
                        value, origin = _anchored(event.anchor, anchors)
                        self._spend(1 if origin is None else sizes[origin])
                        value = self._copy(value, len(stack))
                        if origin is not None:
                            outline.copy(origin)
                    else:
                        if len(stack) >= MAX_DEPTH:
                            raise Unreadable(TOO_DEEP)
                        anchor = None
                        if event.anchor:
                            anchor = anchors[event.anchor] = [_OPEN, row]
                        stack.append((parent, key, row, anchor))
                        in_mapping = kind is MappingStartEvent
                        parent = {} if in_mapping else []
                        key = None
                        continue
                elif kind is StreamEndEvent:
                    if len(root) > 1:
                        raise Unreadable("`---` follows an unusual line break; put it on a line of its own")
                    return (root[0] if root else None), outline, repeated
                else:
                    continue

                if not in_mapping:
                    parent.append(value)
                elif key == MERGE:
                    line = lines[row]
                    _merge(parent, value)
                else:
                    if key in parent:
                        repeated = True
                    parent[key] = value
                key = None
        except UnicodeDecodeError:
            raise Unreadable("a tag's % escapes are not UTF-8; remove the tag", line) from None
        except Unreadable as error:
            error.line = error.line or line
            raise

    def _copy(self, value: Any, depth: int) -> Any:
        if type(value) is str:
            if len(value) >= _CHARACTERS_PER_VALUE:
                self._spend(len(value) // _CHARACTERS_PER_VALUE)
            return value
        if type(value) is not dict and type(value) is not list:
            return as_value(value)
        if depth >= MAX_DEPTH:
            raise Unreadable(TOO_DEEP)
        if isinstance(value, list):
            return [self._copy(item, depth + 1) for item in value]
        return {self._copy(key, depth): self._copy(item, depth + 1) for key, item in value.items()}

    def _spend(self, values: int) -> None:
        self._allowance -= values
        if self._allowance < 0:
            raise Unreadable(
                f"aliases expand to more than the limit of {MAX_ALIASED:,} values; "
                "use fewer aliases of aliases, or split the file",
                final=True,
            )


def event_source(text: str) -> Callable[[], Any]:
    if yaml.__with_libyaml__:
        fast: Callable[[], Any] = yaml.CBaseLoader(text).get_event
        return fast
    slow: Any = yaml.BaseLoader(text)

    def next_event() -> Any:
        # libyaml refuses these escapes itself.
        try:
            event = slow.get_event()
            if type(event) is not ScalarEvent or not _SURROGATE.search(event.value):
                return event
        except (ValueError, OverflowError):
            pass
        raise yaml.MarkedYAMLError(problem="found invalid Unicode character escape code", problem_mark=slow.get_mark())

    return next_event


def _with_plain_lines(next_event: Callable[[], Any], text: str) -> Callable[[], Any]:
    """The parser counts a line at each of YAML's line breaks, and an editor only at `\\n`."""
    breaks = re.findall(f"[\n{_OTHER_LINE_BREAKS}]", text)
    lines = list(accumulate((each == "\n" for each in breaks), initial=0))

    def corrected() -> Any:
        event = next_event()
        event.start_mark = SimpleNamespace(line=lines[min(event.start_mark.line, len(breaks) - 1)])
        return event

    return corrected


def _scalar(event: Any) -> Any:
    if event.tag:
        return resolve_tagged(event.tag, event.value)
    return resolve(event.value) if event.implicit[0] else event.value


def _unusual_key(event: Any, anchors: dict[str, list[Any]]) -> OutlineKey:
    if type(event) is AliasEvent:
        return as_key(_anchored(str(event.anchor), anchors)[0])
    if type(event) is not ScalarEvent:
        return as_key([])
    value = _scalar(event)
    if event.anchor:
        anchors[event.anchor] = [value, None]
    return MERGE if value == "<<" and (event.implicit[0] or event.tag in _MERGE_TAGS) else as_key(value)


def _anchored(name: str, anchors: dict[str, list[Any]]) -> list[Any]:
    if name not in anchors:
        raise Unreadable(
            f"*{name[:40]} has no anchor; define &{name[:40]} earlier in the same document, or put the value in quotes"
        )
    if anchors[name][0] is _OPEN:
        raise Unreadable(f"*{name[:40]} is inside its own anchor; move it out")
    return anchors[name]


def _merge(mapping: dict[str, Any], value: Any) -> None:
    """As in kubectl, and against the YAML specification, `<<` overrides the keys written above it."""
    for source in reversed(value) if type(value) is list else (value,):
        if type(source) is not dict:
            raise Unreadable("`<<` merges a mapping or a list of mappings; give it one, as in `<<: *name`")
        mapping.update(source)
