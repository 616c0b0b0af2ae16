"""How long to wait before trying again."""

from dataclasses import dataclass

_MOST_DOUBLINGS = 32


@dataclass(frozen=True, slots=True)
class Backoff:
    """A delay in seconds that starts at `initial` and doubles up to `cap`.

    With `jitter`, each delay is cut by up to half, so that clients which failed together do not retry together.
    """

    initial: float
    cap: float
    jitter: bool = False

    def delay(self, retries: int) -> float:
        """`retries` is how many delays came before this one."""
        seconds = min(self.initial * 2.0 ** min(retries, _MOST_DOUBLINGS), self.cap)
        if not self.jitter:
            return seconds
        import random  # Late, since most runs never retry.

        return seconds * random.uniform(0.5, 1)
