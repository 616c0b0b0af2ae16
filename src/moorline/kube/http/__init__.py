"""HTTP/1.1 to one server, in the role of Go's `http.Transport`.

`proxies` chooses a proxy by kubectl's rules, `dial` opens a `connection` through it, and `pool` reuses connections.
llhttp parses the replies. A general client library would take longer to import than a short command takes to run.
"""
