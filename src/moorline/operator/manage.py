"""The controllers that `--manage` adds."""

from collections.abc import Iterator

from moorline.operator.context import Context, Controller
from moorline.operator.derived_services import DerivedServices
from moorline.operator.expose_requests import ExposeRequests
from moorline.sources.kubeblocks_expose import REQUESTS
from moorline.sources.registry import named


def managing_controllers(context: Context) -> Iterator[Controller]:
    for source in named(context.settings.manage):
        for kind in source.roots:
            yield ExposeRequests(context, kind) if kind in REQUESTS else DerivedServices(context, source, kind)
