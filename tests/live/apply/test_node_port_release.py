"""Releasing a node port of a LoadBalancer that allocates none."""

from tests.support.manifests import at, service


def balancer(web=(), **spec):
    ports = [{"name": "web", "port": 80, **dict(web)}, {"name": "admin", "port": 81}]
    return service(type="LoadBalancer", ports=ports, **spec)


def test_only_a_null_beside_no_allocation_releases_a_node_port(cluster):
    cluster.apply(balancer()).ok()
    web, admin = at(cluster.get(), "spec.ports[*].nodePort")
    manual = {"allocateLoadBalancerNodePorts": False}
    for keeping in (balancer({"nodePort": None}), balancer({"nodePort": web}, **manual), balancer(**manual)):
        cluster.apply(keeping).ok()
        assert at(cluster.get(), "spec.ports[*].nodePort") == [web, admin]

    releasing = balancer({"nodePort": None}, **manual)
    assert f"releases node port {web} [loses-address]" in cluster.diff(releasing).ok(1).out
    cluster.apply(releasing).ok()
    assert at(cluster.get(), "spec.ports[*].nodePort") == [None, admin]
    cluster.assert_at_rest(releasing)


def test_one_apply_stops_allocation_and_releases(cluster):
    cluster.apply(balancer()).ok()
    admin = at(cluster.get(), "spec.ports[admin].nodePort")
    cluster.apply(releasing := balancer({"nodePort": None}, allocateLoadBalancerNodePorts=False)).ok()
    assert at(cluster.get(), "spec.ports[*].nodePort") == [None, admin]
    cluster.assert_at_rest(releasing)
