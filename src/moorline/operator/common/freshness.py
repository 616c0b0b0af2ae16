"""Live reads before a write that would do harm if a cache had missed an edit or a deletion."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from moorline.kube.client import Client
from moorline.meta.errors import MoorlineError
from moorline.meta.kinds import MANAGED_SERVICE, NAMESPACE, OVERRIDE_KINDS, SERVICE_PROFILE, STATEFUL_SET, Kind
from moorline.meta.paths import LABELS, KubeObject, get_nested
from moorline.meta.store import Key, key_of
from moorline.meta.validation import host_name
from moorline.operator.runtime.cache import CacheReader
from moorline.operator.runtime.errors import StaleCache
from moorline.resources.override.selection import target_of


async def confirm_owner(client: Client, kind: Kind, owner: KubeObject) -> None:
    """Raises StaleCache unless the server has the resource as it was read."""
    _check_unchanged(kind, owner, await client.get(kind, *key_of(owner)))


async def confirm_declaration(client: Client, kind: Kind, owner: KubeObject, reader: CacheReader) -> None:
    """`confirm_owner`, and the same for the StatefulSet and the profiles that this reconcile read.

    Each kind has a watch of its own, so a current Service can be compared with an old declaration, and be reverted.
    The garbage collector also strips the owner reference when a user orphans a Service, before the owner goes.
    """
    await confirm_owner(client, kind, owner)
    if kind not in (MANAGED_SERVICE, *OVERRIDE_KINDS):
        return
    set_name = get_nested(owner, "spec", "perPod", "statefulSet")
    if set_name and (cached := reader.as_first_read(STATEFUL_SET, key_of(owner)[0], set_name)):
        await confirm_owner(client, STATEFUL_SET, cached)
    for name in get_nested(owner, "spec", "profiles") or ():
        if cached := reader.as_first_read(SERVICE_PROFILE, "", name):
            _check_unchanged(SERVICE_PROFILE, cached, await _profile(client, name))


async def refresh_overrides(client: Client, service: Key, reader: CacheReader) -> None:
    """Puts the overrides that may bear on a Service into the cache. One may have been stored a moment ago."""
    for kind in OVERRIDE_KINDS:
        with _unless_refused():
            reader.wait_for(kind)
            listed = await client.list_all(kind, service[0])
            await _refresh_profiles(client, (each for each in listed if _may_target(each, service, reader)), reader)
            # All at once. A pin that moves between two of them would lapse if only the edit that ends it were cached.
            for override in listed:
                reader.wrote(kind, override)


def _may_target(override: KubeObject, service: Key, reader: CacheReader) -> bool:
    target = target_of(override)
    return (target.name or service[1]) == service[1] and target.reaches(*service, reader) is not False


async def _refresh_profiles(client: Client, overrides: Iterable[KubeObject], reader: CacheReader) -> None:
    for name in {name for each in overrides for name in get_nested(each, "spec", "profiles") or ()}:
        with _unless_refused():
            if not host_name(name) and (profile := await _profile(client, name)):
                reader.wrote(SERVICE_PROFILE, profile)


@contextmanager
def _unless_refused() -> Iterator[None]:
    """A missing right or CRD does not pass with time, and must not hold up every write."""
    try:
        yield
    except MoorlineError as error:
        if error.retryable:
            raise


async def _profile(client: Client, name: str) -> KubeObject | None:
    """The operator may list profiles, and not get one."""
    return next(iter(await client.list_all(SERVICE_PROFILE, fieldSelector=f"metadata.name={name}")), None)


async def confirm_namespace_labels(client: Client, name: str, reader: CacheReader) -> None:
    """Raises StaleCache unless the Namespace has the labels that this reconcile read."""
    cached, current = reader.as_first_read(NAMESPACE, "", name), await client.get(NAMESPACE, None, name)
    if get_nested(cached, *LABELS) != get_nested(current, *LABELS):
        raise StaleCache(f"the labels of namespace {name} have changed")


def _check_unchanged(kind: Kind, cached: KubeObject, current: KubeObject | None) -> None:
    fields = ("uid", "generation", "deletionTimestamp")
    if any(get_nested(current, "metadata", field) != cached["metadata"].get(field) for field in fields):
        raise StaleCache(f"{kind.name}/{key_of(cached)[1]} has changed")
