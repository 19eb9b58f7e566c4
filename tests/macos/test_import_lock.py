"""Threads and the pinned pyobjc's own loader of names, whose compiled part is replaced."""

import contextlib
import runpy
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType
from unittest import mock

import pytest

from deskhand.backends.macos import import_lock
from tests.macos.metadata import PACKAGES, WHEELS


def used_by_two_at_once(prepare, timeout):
    both = threading.Barrier(2)

    def load(bundle, into, functions):
        with contextlib.suppress(threading.BrokenBarrierError):
            both.wait(timeout)
        into["AXIsProcessTrusted"] = "the function"

    with mock.patch.dict(sys.modules, objc=mock.MagicMock(loadBundleFunctions=load)):
        create = runpy.run_path(str(WHEELS / "objc/_lazyimport.py"))["createFrameworkDirAndGetattr"]
    framework = ModuleType("HIServices")
    _, framework.__getattr__ = create(
        name="HIServices",
        frameworkIdentifier=None,
        frameworkPath=None,
        globals_dict=vars(framework),
        metadict={"functions": {"AXIsProcessTrusted": (b"Z",)}},
        inline_list=None,
        parents=(),
    )
    prepare(framework)
    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(lambda _: framework.AXIsProcessTrusted, range(2)))


def test_two_threads_may_be_the_first_to_use_a_name():
    with pytest.raises(KeyError):
        used_by_two_at_once(lambda framework: None, timeout=60)
    assert used_by_two_at_once(import_lock.lock_loading, timeout=0.2) == ["the function"] * 2


def test_that_holds_for_every_framework_that_threads_use():
    unguarded = {name for name in PACKAGES if sys.modules[name].__getattr__.__module__ != import_lock.__name__}
    assert unguarded == {"Security"}  # only the main thread asks who a caller is
