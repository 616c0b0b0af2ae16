"""Plays generated histories of one Service against a real API server, and judges every apply."""

import asyncio
import contextlib
import json
from collections import Counter
from copy import deepcopy

from hypothesis import HealthCheck, Phase, given, seed, settings

from moorline.engine.compose.merge import compose
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.planner import make_plan
from moorline.engine.service.record import APPLY
from moorline.executor.execute import Executor
from moorline.executor.results import NotAsDeclared, Refused, ReplacementFailed
from moorline.kube.client import connect
from moorline.meta.errors import InvalidInput, MoorlineError
from moorline.sandbox import SandboxError, SandboxRequestError
from tests.support.oracle_checks import NOTHING, Step, allocations, flat, ports_of
from tests.support.oracle_moves import first_manifest, histories, moved
from tests.support.planning import plan_by_merging

HISTORY_LENGTH = 20
_BATCH = 500


def _draw(count, seed_value):
    """Drawn first and played after, with no shrinking: the server allocates at random, so no replay is the same."""
    drawn = []

    @seed(seed_value)
    @settings(
        max_examples=count + 1,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(histories(HISTORY_LENGTH))
    def keep(history):
        drawn.append(history)

    keep()
    return drawn[-count:]  # the first is always the simplest: one move, repeated


class Oracle:
    """A context manager. `seen` counts the steps by how they ended."""

    def __init__(self, cluster, *, dual_stack):
        self.cluster, self.dual_stack = cluster, dual_stack
        self.version = tuple(map(int, cluster.sandbox.version.split(".")[:2]))
        self.seen = Counter()
        self._writes = []

    def __enter__(self):
        self._loop = asyncio.Runner()
        self._stack = contextlib.AsyncExitStack()
        client = self._loop.run(self._stack.enter_async_context(connect(self.cluster.kubeconfig)))
        client.before_write = self._writes.append
        self._executor, self._rehearser = Executor(client, timeout=0), Executor(client, dry_run="server")
        return self

    def __exit__(self, *_):
        self._loop.run(self._stack.aclose())
        self._loop.close()

    def run(self, steps, seed_value):
        for batch in range(0, steps, _BATCH):
            for history in _draw(min(_BATCH, steps - batch) // HISTORY_LENGTH, f"{seed_value}/{batch}"):
                self.play(history)

    def play(self, history):
        self._earlier, self._owed, self._live, self._told = NOTHING, set(), None, []
        try:
            for verb, moves in history:
                self.seen[self._edit(moves) if verb == "edit" else self._declare(moves)] += 1
        except AssertionError as error:
            error.add_note("The steps so far:\n" + "\n".join(self._told))
            error.add_note(f"Before the last: {json.dumps(self._live and (flat(self._live), ports_of(self._live)))}")
            raise
        finally:
            if self.cluster.get():
                self.cluster.edit({"metadata": {"finalizers": None}})
                self.cluster.delete()

    def _tell(self, verb, service):
        metadata = {
            key: service["metadata"][key]
            for key in service["metadata"].keys() & {"labels", "annotations", "finalizers"}
        }
        metadata["annotations"] = {k: v for k, v in metadata.get("annotations", {}).items() if "moorline" not in k}
        self._told.append(f"  - {verb}: {json.dumps({'metadata': metadata, 'spec': service['spec']})}")

    def _edit(self, moves):
        live = self._live
        edited = moved(live or first_manifest(), moves, (live or NOTHING)["spec"], declaring=False)
        try:
            self._live = self.cluster.sandbox.request("PUT", self.cluster.url("web"), edited)
        except SandboxError:  # Some wrong IP families make the server's handler panic and hang up.
            assert self.cluster.get() == live
            return "edit refused"
        self._tell("put", edited)
        return "edited"

    def _declare(self, moves):
        base = first_manifest() if self._earlier is NOTHING else self._earlier
        declared = moved(base, moves, (self._live or NOTHING)["spec"], declaring=True)
        if self.version < (1, 31):  # `apply` checks this against the server's version before it plans
            declared["spec"].pop("trafficDistribution", None)
        self._tell("apply", declared)
        try:
            return self._apply(declared, allow_replace=False)
        except MoorlineError as error:
            step = self._judge_failure(declared, error)
            if not (isinstance(error, Refused) and "--allow-replace" in str(error)):
                return self._cause(step, error)
        try:
            return self._apply(declared, allow_replace=True)
        except MoorlineError as error:
            return self._cause(self._judge_failure(declared, error), error)

    def _step(self, declared):
        return Step(
            declared, self._earlier, self._owed, self._live or NOTHING, self.cluster.get() or NOTHING, self.version
        )

    def _apply(self, declared, *, allow_replace):
        desired, rules = compose(deepcopy(declared)), PlanOptions(APPLY, allow_replace=allow_replace)
        desired.namespace = self.cluster.namespace
        diff = self._loop.run(self._executor.plan(desired, self._live, rules))
        candidate = self._rehearse(desired, rules) if allow_replace or self.seen.total() % 4 == 0 else None
        result = self._loop.run(self._executor.reconcile(desired, self._live, rules))
        assert candidate in (None, result.outcome), f"{result.outcome}, and a server dry run said: {candidate}"
        while result.plan.changes != diff.changes:
            assert not self.dual_stack and diff.fallback, "the diff is not what was applied"
            diff = diff.fallback
        step = self._step(declared)
        step.declared_is_live()
        step.dropped_is_reset()
        step.the_rest_stays(result.plan)
        step.diff_was_exact(diff)
        assert set(result.plan.pending) == step.put_off(), "the pending annotations are not as reported"
        assert allow_replace == (result.outcome == "replaced"), f"{result.outcome}, with allow_replace {allow_replace}"
        if allow_replace:
            step.replacement_was_needed()
        if self._live:
            assert step.after["metadata"]["uid"] == self._live["metadata"]["uid"], "the uid changed"
        self._writes.clear()
        again = self._loop.run(self._executor.reconcile(desired, step.after, PlanOptions(APPLY)))
        assert (again.outcome, self._writes) == ("unchanged", []), f"a repeat wrote: {again.plan.changes}"
        for live in filter(None, (self._live, step.after)):
            assert make_plan(desired, live, rules) == plan_by_merging(desired, live, rules), "the merge disagrees"
        self._earlier, self._owed, self._live = declared, step.put_off(), step.after
        return result.outcome

    def _rehearse(self, desired, rules):
        try:
            return self._loop.run(self._rehearser.reconcile(desired, self._live, rules)).outcome
        except MoorlineError as error:
            return str(error)
        finally:
            assert self.cluster.get() == self._live, "a dry run changed the Service"

    def _judge_failure(self, declared, error):
        assert not isinstance(error, NotAsDeclared), f"no webhook is here, yet {error}"
        step = self._step(declared)
        if isinstance(error, ReplacementFailed):
            assert flat(step.after) == flat(step.before), f"the old spec is not back after: {error}"
            for old, new in zip(ports_of(step.before), ports_of(step.after), strict=True):
                # Before 1.32 a node port cannot be given back while the type allows it.
                assert old == new or (self.version < (1, 32) and old.items() <= new.items()), f"{old} is not back"
            self._live = step.after
        else:
            assert step.after == step.before, f"a refusal changed the Service: {error}"
        return step

    def _cause(self, step, error):
        if isinstance(error, ReplacementFailed):
            assert "cleanup finalizer" in str(error), f"a replacement was begun that could not end: {error}"
            return "restored"
        if not isinstance(error, InvalidInput) and step.clashes():
            return "refused: " + step.clashes()
        assert not self._is_valid_alone(step), f"refused without cause: {error}"
        return "refused: invalid"

    def _is_valid_alone(self, step):
        """Whether the server would create it. A preflight collides with the live node ports, so they are moved."""
        body = deepcopy(step.declared)
        spec, held = body["spec"], allocations(step.before)
        body["metadata"] = {"name": "preflight"}
        spec["ports"] = ports_of(body)
        if "spec.selector" not in step.dropped():  # another writer's selector decides which families may be asked for
            spec.setdefault("selector", step.before["spec"].get("selector"))
        numbered = [(spec, "healthCheckNodePort"), *((port, "nodePort") for port in spec["ports"])]
        if spec.get("healthCheckNodePort", 0) in [port.get("nodePort") for port in spec["ports"]]:
            return False  # which a preflight does not notice
        free = {number: 30070 + index for index, number in enumerate(sorted(held, key=str))}
        for holder, name in numbered:
            if holder.get(name) in held:
                holder[name] = free[holder[name]]
        try:
            self.cluster.sandbox.request("POST", self.cluster.url() + "?dryRun=All", body)
        except SandboxRequestError as error:
            if error.status not in (422, 500):
                raise
            return False
        return True
