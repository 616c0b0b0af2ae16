"""The ServiceOverride controllers, and their `webhook`. docs/development/overrides.md says how they work together.

`controller` reconciles one override: its finalizer, its place in the webhook configuration and its status. `target`
reconciles one Service for all of its overrides, and sends the `patch`. They meet in `progress`, which holds what each
Service's last reconcile found. What they write is decided without I/O: for one Service in `target_policy` and
`target_report`, and for the status in `status`. `server_checks` asks the API server what it would accept.
"""
