"""Objects as a cache would hold them, for testing decisions without a server."""

from moorline.engine.override.managed_fields import entries_of, read_records, with_records
from moorline.engine.override.record import OverrideRecord
from moorline.engine.plan.planner import make_plan
from moorline.engine.service.types import SERVICE
from moorline.kube.errors import ApiError
from moorline.manifest.documents import Document
from moorline.meta.kinds import MANAGED_SERVICE, SERVICE_OVERRIDE
from moorline.meta.paths import clone
from moorline.resources.catalog import Catalog, Query
from moorline.resources.managed_service import desired_state
from tests.support.manifests import service

NAMESPACE = "shop"
KEY = (NAMESPACE, "web")
PORT = {"name": "web", "port": 80, "protocol": "TCP", "targetPort": 80}


def stored(body, **metadata):
    """A copy, with the metadata that the server adds."""
    body = clone(body)
    added = {"namespace": NAMESPACE, "uid": f"uid-{body['kind']}-{body['metadata']['name']}", "resourceVersion": "1"}
    added |= {"generation": 1, "creationTimestamp": "2030-01-01T00:00:00Z"}
    return body | {"metadata": added | body["metadata"] | metadata}


def stored_service(name="web", metadata=None, **spec):
    defaults = {"type": "ClusterIP", "clusterIP": "10.0.0.7", "clusterIPs": ["10.0.0.7"], "ports": [PORT]}
    return stored(service(name, metadata=metadata, **(defaults | spec)))


def stored_resource(kind, name="web", metadata=None, status=None, **spec):
    body = {"apiVersion": kind.api_version(), "kind": kind.name, "metadata": {"name": name, **(metadata or {})}}
    return stored(body | {"spec": spec, **({"status": status} if status else {})})


def managed_service(name="web", **spec):
    """A ManagedService whose template has this spec."""
    template = {"spec": {"type": "ClusterIP", "selector": {"app": "a"}, "ports": [PORT], **spec}}
    return stored_resource(MANAGED_SERVICE, name, template=template)


def override(name="pin", metadata=None, status=None, target=None, tier="pinned", **spec):
    """A ServiceOverride that pins the label `tier`, and this spec."""
    template = {"metadata": {"labels": {"tier": tier}}, **({"spec": spec} if spec else {})}
    return stored_resource(
        SERVICE_OVERRIDE, name, metadata, status, target=target or {"name": "web"}, template=template
    )


def with_record(live, pins, name="pin", accepted=""):
    """The Service with one more override record, in which every path is pinned."""
    records = read_records(live) | {f"ServiceOverride/{name}": OverrideRecord(pins, frozenset(pins), accepted)}
    return live | {"metadata": live["metadata"] | {"managedFields": with_records(entries_of(live), records)}}


def lookup(*objects, kinds=()):
    """A Lookup that holds these objects. `kinds` are any besides Services and Moorline's namespaced resources."""
    catalog = Catalog()
    for kind in (SERVICE, MANAGED_SERVICE, SERVICE_OVERRIDE, *kinds):
        catalog.fill(Query(kind, None), [obj for obj in objects if obj and kind.describes(obj)])
    return catalog


def request_of(resource, live=None):
    """The one ServiceRequest of a ManagedService."""
    (request,) = desired_state(Document(resource), lookup(resource, live)).services
    return request


def created(request, **spec):
    """The Service that a request would create, with `spec` as the server's additions or another writer's edit."""
    body = stored(make_plan(request.desired, None, request.options).request.body)
    return body | {
        "spec": {"type": "ClusterIP", "clusterIP": "10.0.0.7", "clusterIPs": ["10.0.0.7"]} | body["spec"] | spec
    }


def edited(obj, **metadata):
    """Its next version."""
    version = str(int(obj["metadata"]["resourceVersion"]) + 1)
    return obj | {"metadata": obj["metadata"] | {"resourceVersion": version} | metadata}


def api_error(status, message="no"):
    return ApiError(status, {"message": message})
