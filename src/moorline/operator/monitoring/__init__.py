"""The metrics that are worked out from the caches for each scrape, and so cost a reconcile nothing.

`resource_states` has each resource's state, `mirror_lag` how far a follower's endpoints are behind, and
`webhook_health` the probe and the certificate.
"""
