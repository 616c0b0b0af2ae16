"""What ManagedService, ServiceProfile and ServiceOverride mean, for the operator and the command line alike. Pure.

`managed_service` and `override` turn a resource into input for the engine. They read other objects through a
`lookup.Lookup`, which is a `catalog.Catalog` on the command line. `moves` says which old Services a rename keeps.
`schemas` is the source of the CRDs' specs.
"""
