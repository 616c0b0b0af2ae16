"""Field rules, compose and plan. Pure: dicts in, values out."""
