"""The credentials that a process's clients share, and replacing them when they expire or are rejected."""

import asyncio
import time
from collections.abc import Callable

from moorline.kube.credentials import Credentials, renew_credentials
from moorline.kube.errors import NoAccess
from moorline.meta.errors import MoorlineError

Load = Callable[[Credentials], Credentials]


class CurrentCredentials:
    """One load runs at a time, and all who wait for it get its result. Raises NoAccess when it fails."""

    def __init__(self, first: Credentials, reload: Load) -> None:
        self.latest, self._reload = first, reload
        self._loading: asyncio.Future[MoorlineError | None] | None = None

    async def valid(self) -> Credentials:
        if time.time() > self.latest.renew_at:
            await self._replace(self.latest, renew_credentials)
        return self.latest

    async def reject(self, used: Credentials) -> None:
        await self._replace(used, self._reload)

    async def _replace(self, stale: Credentials, load: Load) -> None:
        if self.latest is not stale:
            return
        if self._loading is None or self._loading.done():
            self._loading = asyncio.get_running_loop().run_in_executor(None, self._load, stale, load)
        # A plugin can take longer than its caller will wait, as a Lease's renewal does. Its result still counts.
        if error := await asyncio.shield(self._loading):
            raise NoAccess(str(error)) from error

    def _load(self, stale: Credentials, load: Load) -> MoorlineError | None:
        """Returns its error, since nobody may be waiting for it any more."""
        try:
            fresh = load(stale)
        except MoorlineError as error:
            return error
        if fresh.address != stale.address:
            return MoorlineError(f"the kubeconfig no longer points at {stale.address}; start again")
        self.latest = fresh
        return None
