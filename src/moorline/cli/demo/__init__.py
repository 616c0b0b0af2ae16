"""`moorline demo`. `runner` runs the scenes of `everyday` and `upstream`, whose inputs are in `scenarios/`.

`operator` runs Moorline's operator for a scene that needs it.
"""
