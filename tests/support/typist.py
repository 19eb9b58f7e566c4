"""A person who types while a test goes on."""

import contextlib
import itertools
import random
import string
import threading

from tests.support.desk import until

_GAP = 1 / 6


class Typed(list):
    """What has been typed so far. The person takes a break for as long as `hands` is held."""

    def __init__(self):
        self.hands = threading.Lock()


@contextlib.contextmanager
def typing(desk, pieces, *, finishes=False):
    """Type each `(text, pause)` into whatever has the focus. Unless it `finishes`, it stops when the block ends."""
    typed, stop = Typed(), threading.Event()

    def work():
        for text, pause in pieces:
            with typed.hands:
                desk.person_types(text)
                typed.append(text)
            if stop.wait(pause):
                return

    thread = threading.Thread(target=work)
    thread.start()
    try:
        assert until(lambda: typed)
        yield typed
        if finishes:
            thread.join()
    finally:
        stop.set()
        thread.join()


def own_words(count):
    """Without a pause. None is for ever."""
    return ((word, 0) for word in itertools.islice(itertools.cycle(["my", "own", "words"]), count))


def writing(desk, *, keys=None, seed=0, pauses=True):
    """Six keys a second, and now and then a pause of up to two seconds: so many keys, or else until the block ends."""
    chance = random.Random(seed)

    def letters():
        while True:
            letter = chance.choice(string.ascii_lowercase)
            yield letter, chance.uniform(0.5, 2) if pauses and chance.random() < 0.1 else _GAP - 0.03

    return typing(desk, itertools.islice(letters(), keys), finishes=bool(keys))
