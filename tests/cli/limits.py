"""What the tables of limits share."""

import functools
import resource
from collections.abc import Callable
from dataclasses import dataclass

import pytest

from program import BINARY


@dataclass
class Limit:
    name: str
    most: int
    attempt: Callable  # makes an input of a given size
    words: str  # of the refusal
    far: int = 100  # times the limit
    slow: bool = False


def table(*limits):
    cases = [pytest.param(limit, id=limit.name, marks=[pytest.mark.slow] * limit.slow) for limit in limits]
    return pytest.mark.parametrize("limit", cases)


@functools.cache
def is_sanitized():
    return b"__sanitizer_" in BINARY.read_bytes()


def cap(seconds=20, gigabytes=1, pid=0):
    """Limits the processor time and the memory of a process, unless a sanitizer multiplies both."""
    if not is_sanitized():
        resource.prlimit(pid, resource.RLIMIT_CPU, (seconds, seconds))
        resource.prlimit(pid, resource.RLIMIT_DATA, (gigabytes << 30, gigabytes << 30))
