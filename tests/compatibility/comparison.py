"""Whether a surface still holds an earlier one. Each is a map from a name to its traits."""

import operator


def _within(some, others):
    return all(each in others for each in some)


def _holds(some, others):
    return _within(others, some)


# Lists that may get longer.
_OFFERS = ("spellings", "values", "bases", "labels", "conditions", "shortNames", "categories", "columns", "served")
# What restricts a caller may go or be loosened, and never appear. Each test takes the old and the new.
_LIMITS = {
    **dict.fromkeys(("enum", "choices"), _within),
    **dict.fromkeys(("required", "rules"), _holds),
    **dict.fromkeys(("maximum", "maxLength", "maxItems", "maxProperties"), operator.le),
    **dict.fromkeys(("minimum", "minLength", "minItems", "minProperties"), operator.ge),
    **dict.fromkeys(("exclusiveMaximum", "exclusiveMinimum", "multipleOf", "uniqueItems", "closed"), operator.eq),
    **dict.fromkeys(("pattern", "format", "const", "oneOf", "anyOf", "allOf", "not"), operator.eq),
}


def _is_kept(trait, old, new):
    if trait in _LIMITS:
        return trait not in new or (trait in old and _LIMITS[trait](old[trait], new[trait]))
    if trait not in old:
        return True
    if trait == "type" and isinstance(new.get(trait), list):  # A schema may come to take more types.
        return _within(old[trait] if isinstance(old[trait], list) else [old[trait]], new[trait])
    return trait in new and (_within if trait in _OFFERS else operator.eq)(old[trait], new[trait])


def breaks(released, today):
    """A line for each thing that a program written against `released` would miss."""
    found = []
    for name, old in released.items():
        if (new := today.get(name)) is None:
            found.append(f"{name} is gone")
            continue
        found += (
            f"{name}: {trait} was {old.get(trait, 'unset')!r}, and is {new.get(trait, 'unset')!r}"
            for trait in old | new
            if not _is_kept(trait, old, new)
        )
    return found
