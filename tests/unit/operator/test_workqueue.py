from dataclasses import dataclass

from moorline.operator.runtime.workqueue import WorkQueue


@dataclass
class Timer:
    delay: float
    fire: object
    cancelled: bool = False

    def cancel(self):
        self.cancelled = True


def make():
    timers = []
    return WorkQueue(lambda delay, fire: timers.append(Timer(delay, fire)) or timers[-1]), timers


def drain(queue):
    return list(iter(queue.take, None))


def test_an_item_waits_once():
    queue, _ = make()
    for item in "abab":
        queue.add(item)
    assert drain(queue) == ["a", "b"]


def test_an_item_added_while_in_work_runs_again_afterwards_and_not_beside_itself():
    queue, _ = make()
    queue.add("a")
    assert queue.take() == "a"
    queue.add("a")
    assert queue.take() is None
    queue.done("a")
    assert drain(queue) == ["a"]


def test_a_change_overtakes_a_resync():
    queue, _ = make()
    for item in "abc":
        queue.add(item, urgent=False)
    queue.add("c")
    assert drain(queue) == ["c", "a", "b"]


def test_backoff_doubles_up_to_a_limit_and_a_success_resets_it():
    queue, timers = make()
    queue.add("a")
    for failed in [True] * 30 + [False, True]:
        assert queue.take() == "a"
        queue.done("a", failed=failed)
        timers[-1].fire()
    delays = [timer.delay for timer in timers]
    assert (delays[:3], delays[-2:]) == ([0.05, 0.1, 0.2], [120, 0.05])


def test_a_reconcile_cancels_the_timer_that_it_made_needless():
    queue, timers = make()
    queue.add("a")
    queue.done(queue.take(), requeue_after=60)
    queue.add("a")
    queue.take()
    assert [(timer.delay, timer.cancelled) for timer in timers] == [(60, True)]


def test_groups_take_turns():
    queue = WorkQueue(None, lambda item: item[0])
    for item in ("a1", "a2", "a3", "b1", "c1", "b2"):
        queue.add(item)
    assert drain(queue) == ["a1", "b1", "c1", "a2", "b2", "a3"]
