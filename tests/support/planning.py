"""The planner without its quick answer for a Service at rest, to compare that answer with."""

from unittest.mock import patch

from moorline.engine.plan.planner import make_plan
from moorline.engine.plan.update import UpdatePlanner


def plan_by_merging(desired, live, options):
    with patch.object(UpdatePlanner, "_is_at_rest", return_value=False):
        return make_plan(desired, live, options)
