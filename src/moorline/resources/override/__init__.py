"""What ServiceOverrides mean for one Service.

`matching` finds a Service's overrides and their input for the engine, with `last_good` for an edit that fails.
`stand_in` and `refusal_causes` are for asking the server about pins. `own_pins` lays them over Moorline's own writes,
under the rule on `external_ips`, and `library_plan` does so for the library.
"""
