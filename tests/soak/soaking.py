"""Many callers at once, a ledger of what they heard, and the gauges of the process that served them."""

import collections
import functools
import hashlib
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

from limits import is_sanitized
from recordings import encoded, hum

CALLERS = 12
FRAMES = 3
ENDLESS = 2000  # frames that nobody waits for; any more would reserve more than one slot's share of pages
STALLED = 120  # frames; more than the engine and the sockets hold for a reader that has stopped
PRESETS = ["ryan", "serena", "aiden", "vivian"]
SAVED = {f"saved{clip}": clip for clip in range(4)}
WORDS = ["river", "mill", "sea", "stone", "wind", "bread", "lamp", "мост", "снег", "Brücke", "été", "山"]


@functools.lru_cache(64)
def recording(clip):
    return encoded(hum(1, 90 + 200 * random.Random(clip).random(), 16000), 16000)


def transcript(clip):
    """Some voices are cloned in context, and some from their speaker vectors."""
    return f"Take {clip % 97}." if clip % 2 else None


class Case(NamedTuple):
    """All that decides the bytes of a reply."""

    number: int  # gives the text and the seed
    voice: str | int  # a preset, a saved voice, or the number of a recording
    live: bool = False
    frames: int = FRAMES
    format: str = "pcm"
    buffered: bool = False
    seeded: bool = True

    @property
    def text(self):
        """Only its first words reach the few frames of live speech."""
        rng = random.Random(self.number)
        return (
            " ".join(["".join(rng.choices("bcdfgklmnprstvz", k=5)), *rng.choices(WORDS, k=rng.randrange(2, 9))]) + "."
        )

    def pieces(self, rng):
        text = self.text
        cut = rng.randrange(1, len(text))
        return [text[:cut], text[cut:]]


class Turn:
    """What one caller does next follows from the seed and the turn's number."""

    def __init__(self, seed, number, pool):
        self.rng = random.Random(f"{seed} {number}")
        self.pool = pool
        self.name = f"turn{number}"

    def one_off(self):
        return self.rng.randrange(self.pool, 1 << 48)

    def case(self, recordings=True, **form):
        """Mostly from the pool; now and then a text, or a recording, that never comes again."""
        chance = self.rng.random()
        number = self.one_off() if chance < 0.06 else self.rng.randrange(self.pool)
        # More recordings than the engine keeps the codec's state for.
        voices = [*PRESETS * 3, *SAVED, *([10 + number % 23] if recordings else [])]
        return Case(number, number if recordings and chance < 0.02 else voices[number % len(voices)], **form)


class Ledger:
    def __init__(self):
        self.lock = threading.Lock()
        self.outcomes = collections.Counter()
        self.replies = collections.Counter()

    def count(self, outcome):
        with self.lock:
            self.outcomes[outcome] += 1

    def heard(self, audio, *cases, outcome="finished"):
        """The audio must be that of one of the cases. Of endless speech, give the first frame."""
        assert audio
        self.count(outcome)
        with self.lock:
            self.replies[cases, hashlib.sha1(audio).digest()] += 1

    def compare(self, alone):
        """`alone(case)` gives the audio of a case that has the engine to itself."""
        solo = functools.cache(lambda case: hashlib.sha1(alone(case)).digest())
        wrong = [cases for cases, digest in self.replies if digest not in map(solo, cases)]
        assert not wrong, f"{len(wrong)} replies differ from their solo runs, such as {wrong[:3]}"
        # A crossing shows only between requests that sound different.
        firsts = {cases[0].number: solo(cases[0]) for cases, _ in self.replies}
        assert len(set(firsts.values())) > 0.95 * len(firsts)
        print(f"{self.outcomes.total()} requests: {dict(self.outcomes)}; {solo.cache_info().currsize} solo runs")


class Gauges(NamedTuple):
    requests: int
    kilobytes: int
    threads: int
    descriptors: int


def gauges(pid, requests):
    folder = Path(f"/proc/{pid}")
    pages = int((folder / "statm").read_text().split()[1])
    entries = (len(list((folder / name).iterdir())) for name in ("task", "fd"))
    return Gauges(requests, pages * os.sysconf("SC_PAGE_SIZE") // 1024, *entries)


def soak(callers, requests, pid):
    """Returns the gauges after each round. `callers` has a ledger, weighted kinds of turn, and a way to settle."""
    seed = os.environ.get("QUAVER_SOAK_SEED", "1")
    kinds = [kind for kind, weight in callers.kinds().items() for _ in range(weight)]
    random.Random(seed).shuffle(kinds)
    turns, samples = max(25, requests // 40), []

    def take(number):
        kinds[number % len(kinds)](Turn(seed, number, pool=min(300, requests // 20)))

    with ThreadPoolExecutor(CALLERS) as threads:
        while (done := len(samples) * turns) < len(kinds) or callers.ledger.outcomes.total() < requests:
            list(threads.map(take, range(done, done + turns)))
            callers.settle()
            samples.append(gauges(pid, callers.ledger.outcomes.total()))
            print(samples[-1])
    return samples


def assert_level(samples):
    """The last quarter of the rounds is held to the second, by which time the caches have mostly filled."""
    quarter = len(samples) // 4
    early, late = (
        Gauges(*map(median, zip(*part, strict=True))) for part in (samples[quarter : 2 * quarter], samples[-quarter:])
    )
    assert late.descriptors - early.descriptors <= 2, "descriptors grow"
    assert late.threads - early.threads <= 4, "threads grow"
    if is_sanitized():  # a sanitizer holds on to freed memory
        return
    # In a short run the caches are still filling.
    assert late.kilobytes - early.kilobytes <= (4 if early.requests > 2000 else 32) * 1024, "memory grows"
