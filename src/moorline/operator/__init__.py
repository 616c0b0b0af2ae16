"""The operator.

`manager` wires one process together, and `stopping` ends its writes before it exits.
Each controller has a folder: `managed_service`, `override` and `upstream`.
`runtime` is the generic machinery, `common` is what the controllers share, and `install` makes the manifests.
`monitoring` works metrics out for each scrape.

A controller decides in modules that do no I/O (`decisions`, `*_policy`), and a thin async shell does the writing.
Time comes from the `Clock` in the context.
"""
