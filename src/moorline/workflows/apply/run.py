"""What the steps of one `apply` share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from moorline.executor.shutdown import Shutdown, Stopped
from moorline.kube.errors import ApiError, NoAccess, Unreachable
from moorline.meta.errors import MoorlineError
from moorline.meta.objects import is_stored_copy
from moorline.meta.store import Key
from moorline.workflows.apply import events
from moorline.workflows.apply.events import ApplyEvent, ObjectRef
from moorline.workflows.input.load import Session
from moorline.workflows.notice import Notice
from moorline.workflows.store import DryRunMode


@dataclass(frozen=True, slots=True)
class ApplyOptions:
    allow_replace: bool
    adopt: bool
    dry_run: DryRunMode
    wait: bool
    timeout: float  # for `wait`, and for each replacement's wait for the cloud
    fail_on: tuple[str, ...] = ()  # risk codes


class Run:
    def __init__(
        self, session: Session, options: ApplyOptions, emit: Callable[[ApplyEvent], None], shutdown: Shutdown
    ) -> None:
        self.session, self.options, self.emit, self.shutdown = session, options, emit, shutdown
        self.failures = 0
        self.written: set[Key] = set()
        self.restored = {
            each.key: each.root.body for each in session.evaluation.services if is_stored_copy(each.root.body)
        }

    def warn(self, text: str) -> None:
        self.emit(Notice(text, is_warning=True))

    @contextmanager
    def continue_on_error(self, ref: ObjectRef, index: int | None = None) -> Iterator[None]:
        """One object's failure does not stop the others, unless it would be everyone's."""
        try:
            yield
        except MoorlineError as error:
            is_unauthorized = isinstance(error, ApiError) and error.status == 401
            if is_unauthorized or isinstance(error, NoAccess | Unreachable | Stopped):
                raise
            self.failures += 1
            self.emit(events.ObjectFailed(index, ref, error))

    @contextmanager
    def batch(self, of: Literal["services", "resources"], size: int) -> Iterator[None]:
        self.emit(events.BatchStarted(of, size))
        try:
            yield
        finally:
            self.emit(events.BatchEnded())
