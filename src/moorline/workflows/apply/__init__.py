"""`apply`. `command` has the order of the steps, `run` what they share, and `events` what they report.

The steps are in `services`, `resources` and `waiting`. The last two are imported only by a run that needs them,
since imports are most of the time that it takes to apply one Service.
"""
