"""A person who writes at an everyday pace: six keys a second, and now and then a pause of up to two seconds."""

import contextlib
import random
import string
import threading

from tests.support.desk import until

_GAP = 1 / 6


@contextlib.contextmanager
def writing(desk, *, keys=None, seed=0, pauses=True):
    """Type into whatever has the focus: so many keys, or else until the block ends. Yields the list of those typed."""
    typed, stop, chance = [], threading.Event(), random.Random(seed)

    def work():
        while len(typed) != keys:
            letter = chance.choice(string.ascii_lowercase)
            desk.person_types(letter)
            typed.append(letter)
            if stop.wait(chance.uniform(0.5, 2) if pauses and chance.random() < 0.1 else _GAP - 0.03):
                return

    thread = threading.Thread(target=work)
    thread.start()
    try:
        assert until(lambda: typed)
        yield typed
        if keys:
            thread.join()
    finally:
        stop.set()
        thread.join()
