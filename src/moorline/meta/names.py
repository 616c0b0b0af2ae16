"""Names that Moorline generates."""

_MAX_LENGTH = 63
_HASH_LENGTH = 8


def stable_hash(text: str, length: int = _HASH_LENGTH) -> str:
    import hashlib  # Late, since it is slow to import and few names are too long.

    return hashlib.sha256(text.encode()).hexdigest()[:length]


def fit_name(stem: str, suffix: str = "") -> str:
    """`stem + suffix` where that can name a Service; otherwise a shortened stem with a hash of the whole one."""
    if len(stem + suffix) <= _MAX_LENGTH and "." not in stem and stem[:1].isalpha():
        return stem + suffix
    usable = ("" if stem[:1].isalpha() else "s") + stem.replace(".", "-")
    return f"{usable[: _MAX_LENGTH - len(suffix) - _HASH_LENGTH - 1].rstrip('-')}-{stable_hash(stem)}{suffix}"
