"""Comparing a page's transcripts with what the commands print."""

import re

# What the server picks: addresses, and node ports outside the band in which the pages pin theirs.
_ALLOCATED = r"\b(?:10\.96|192\.0)\.\d+\.\d+\b|\b(?!300[0-7]\d|3008[0-5])3[0-2]\d{3}\b"
_PASSING = r"\b198\.51\.100\.\d+\b|\b(?:\d+m)?\d+s\b|\b\d+m\b"  # a pod's address, or an age
_VARIABLE = re.compile(rf"(?P<allocated>{_ALLOCATED})|(?P<passing>{_PASSING})|(?P<gap> ?\.\.\. ?)")


def steps(transcript):
    """Each command, with the output that is shown for it."""
    return [typed.partition("\n")[::2] for typed in ("\n" + transcript).split("\n$ ")[1:]]


class Comparison:
    """For one page. An allocation may differ from the page's, but where the page repeats one, so must the server."""

    def __init__(self):
        self.allocations = {}

    def check(self, shown, printed):
        shown, pattern, allocated, end = " ".join(shown.split()), "", [], 0
        for found in _VARIABLE.finditer(shown):
            part = {"allocated": f"({_ALLOCATED})", "passing": f"(?:{_PASSING})", "gap": ".*"}[found.lastgroup]
            pattern, end = pattern + re.escape(shown[end : found.start()]) + part, found.end()
            allocated += filter(None, [found["allocated"]])
        match = re.fullmatch(pattern + re.escape(shown[end:]), " ".join(printed.split()))
        assert match, f"the page shows:\n{shown}\nthe command printed:\n{printed}"
        known = dict(self.allocations)
        for theirs, ours in zip(allocated, match.groups(), strict=True):
            assert known.setdefault(theirs, ours) == ours, f"{known[theirs]} has changed:\n{printed}"
        self.allocations = known
