"""The controllers that `--manage` adds."""

from collections.abc import Iterator

from moorline.operator.context import Context, Controller
from moorline.operator.derived_services import DerivedServices
from moorline.operator.expose_requests import ExposeRequests
from moorline.operator.provenance import Provenance
from moorline.sources.kubeblocks_expose import REQUESTS
from moorline.sources.registry import named


def managing_controllers(context: Context) -> Iterator[Controller]:
    if not (sources := named(context.settings.manage)):
        return
    provenance = Provenance(context.caches)
    for source in sources:
        for kind in source.roots:
            if kind in REQUESTS:
                yield ExposeRequests(context, kind, provenance)
            else:
                yield DerivedServices(context, source, kind, provenance)
