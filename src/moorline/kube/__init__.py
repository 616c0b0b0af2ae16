"""A general API client, in the role of client-go. It knows nothing of Services.

`client` sends requests over `http`, with the `credentials` that a `kubeconfig` gives, some of them through `auth`.
`renewal` replaces them when they expire. `informer` is a watch cache.
"""
