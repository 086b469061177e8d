"""Waiting for the engine, in ways that Ctrl-C and task cancellation can break."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar
from weakref import WeakKeyDictionary

from . import _native

T = TypeVar("T")

# How often a waiting thread looks for signals and notices, and a waiting task for notices. Audio wakes both at once.
THREAD_SECONDS = 0.05
_TASK_SECONDS = 0.5


def in_background(work: Callable[[], T], report: Callable[[], None]) -> T:
    """Does work that cannot be interrupted on a thread of its own, and reports until it is done."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="quaver", daemon=True).start()
    while not wait([outcome], THREAD_SECONDS).done:
        report()
    report()
    return outcome.result()


def _resolve(waiter: asyncio.Future[None] | None) -> None:
    if waiter is not None and not waiter.done():
        waiter.set_result(None)


class LoopBell:
    """Wakes all the streams of one event loop through one descriptor."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.bell = _native.Bell()
        self._waiters: dict[int, asyncio.Future[None]] = {}
        loop.add_reader(self.bell.open_descriptor(), self._answer)

    def _answer(self) -> None:
        for key in self.bell.take(0):
            _resolve(self._waiters.get(key))

    async def wait(self, key: int) -> None:
        loop = asyncio.get_running_loop()
        waiter = self._waiters[key] = loop.create_future()
        timer = loop.call_later(_TASK_SECONDS, _resolve, waiter)
        try:
            await waiter
        finally:
            timer.cancel()
            self._waiters.pop(key, None)


_loop_bells: WeakKeyDictionary[asyncio.AbstractEventLoop, LoopBell] = WeakKeyDictionary()


def loop_bell() -> LoopBell:
    loop = asyncio.get_running_loop()
    if loop not in _loop_bells:
        _loop_bells[loop] = LoopBell(loop)
    return _loop_bells[loop]
