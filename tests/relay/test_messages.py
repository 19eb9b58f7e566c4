"""What the app and the compositor each get. A compositor ends an app for any message that breaks the rules."""

import os
import select
import socket
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.relay.positioner import Positioner
from deskhand.relay.steering import VERSION
from deskhand.relay.wire import HEAD, pack
from tests.relay import rig as ids
from tests.relay.fuzzing import wayland_messages
from tests.relay.rig import BUFFER, DEVICE, FIRST_OFFER, KEYBOARD, NEXT, POINTER, SEAT, SURFACE, TOPLEVEL, XDG, Rig

LEFT, KEY_A = 272, 30


@pytest.fixture
def rig():
    with Rig() as made:
        yield made.with_window()
        assert not made.relay.failure


def named(messages, *names):
    return [each for each in messages if each[1] in names]


def held_window(rig):
    rig.take_over()
    rig.request(ids.POOL, "create_buffer", NEXT, 0, 16, 16, 64, 0)
    rig.open_window(NEXT + 1, NEXT)
    assert not named(rig.compositor_got(), "attach")
    return NEXT + 1, "attach", NEXT, 0, 0


@pytest.mark.parametrize("piece", [1, 5, 4096])
def test_what_is_unknown_passes_with_its_descriptors_in_order(rig, piece):
    pool = pack(ids.SHM, 0, "nhi", [NEXT, 0, 64])[0]
    sent = (HEAD.pack(ids.UNKNOWN, 3, 12) + b"what") * 40 + pool + HEAD.pack(SURFACE, 99, 8) + bytes(8) + b"garbled"
    rig.app.send(b"", [os.dup(rig.file(b"%d" % number)) for number in range(20)])
    for start in range(0, len(sent), piece):
        rig.app.send(sent[start : start + piece])
        rig.pump()
    assert rig.compositor.inbox == sent
    assert [int(os.pread(each, 9, 0)) for each in rig.compositor.fds_in] == list(range(20))


@given(st.binary(min_size=200, max_size=1500))
def test_no_messages_stop_it(data):
    wayland_messages(data)


def test_after_a_fault_the_app_is_handed_back_and_only_relayed():
    with Rig() as rig:
        shown = held_window(rig.with_window())
        rig.request(ids.SHELL, "get_xdg_surface", NEXT + 4, 999)
        assert {shown, (ids.SHELL, "get_xdg_surface", NEXT + 4, 999)} <= set(rig.compositor_got())
        assert "refused" in rig.order("focus", window=1)


@pytest.mark.parametrize(
    "theirs",
    [(KEYBOARD, "enter", 7, SURFACE, b""), (KEYBOARD, "key", 7, 0, 48, 1), (POINTER, "button", 7, 0, LEFT, 1)],
    ids=lambda event: event[1],
)
def test_the_person_gets_the_app_with_nothing_down_and_their_own_keymap(rig, theirs):
    shown = held_window(rig)
    rig.order("keys", window=1, strokes=[[KEY_A, 1, 4]])
    rig.order("move", places=[[1, 5, 5]], is_outside=False)
    rig.order("button", button=LEFT, down=True)
    rig.forget()
    rig.event(*theirs)
    *before, last = rig.app_got()
    assert last == theirs
    assert {each[-2:] for each in named(before, "key", "button")} == {(KEY_A, 0), (LEFT, 0)}
    assert named(before, "modifiers")[-1][3:] == (0, 0, 0, 0)
    assert os.pread(named(before, "keymap")[-1][3], 9, 0) == b"theirs"
    assert shown in rig.compositor_got()
    assert rig.order("keys", window=1, strokes=[[KEY_A, 1, 0]])["refused"] == "person"


def test_our_serial_acknowledges_the_compositors_once_and_never_reaches_it(rig):
    rig.event(TOPLEVEL, "configure", 40, 40, b"")
    rig.event(XDG, "configure", 2)
    rig.take_over()
    ours = [each for each in rig.app_got() if each[:2] == (XDG, "configure")][-1][2]
    for _ in range(2):
        rig.request(XDG, "ack_configure", ours)
    assert rig.compositor_got() == [(XDG, "ack_configure", 2)]


@pytest.mark.parametrize(
    "cause", [(TOPLEVEL, "destroy"), (ids.REGISTRY, "bind", 9, b"wp_linux_drm_syncobj_manager_v1", 1, NEXT + 4)]
)
def test_a_held_window_shows_once_it_is_the_last_or_needs_fences(rig, cause):
    shown = held_window(rig)
    rig.request(NEXT, "destroy")
    rig.request(*cause)
    if cause[1] == "bind":
        rig.request(NEXT + 4, "get_surface", NEXT + 5, NEXT + 1)
    got = rig.compositor_got()
    assert got.index(shown) < got.index((NEXT, "destroy"))


def test_a_window_that_the_person_opens_from_elsewhere_is_not_held_back(rig):
    shown = held_window(rig)
    rig.request(ids.REGISTRY, "bind", 9, b"xdg_activation_v1", 1, NEXT + 4)
    rig.request(NEXT + 4, "activate", b"of a launcher", NEXT + 1)
    got = rig.compositor_got()
    assert shown in got and got[-1][1] == "activate"


def on_a_gpu(rig):
    rig.request(ids.REGISTRY, "bind", 9, b"zwp_linux_dmabuf_v1", 4, NEXT)
    rig.request(NEXT, "create_params", NEXT + 1)
    rig.request(NEXT + 1, "create_immed", NEXT + 2, 8, 8, 0, 0)
    rig.take_over()


def test_a_dialog_on_a_gpu_is_held_back_and_goes_on_drawing(rig):
    on_a_gpu(rig)
    surface, fifo, second = NEXT + 3, NEXT + 7, NEXT + 8
    rig.open_window(surface, NEXT + 2)
    rig.request(ids.REGISTRY, "bind", 10, b"wp_fifo_manager_v1", 1, NEXT + 6)
    rig.request(NEXT + 6, "get_fifo", fifo, surface)
    rig.request(NEXT + 1, "create_immed", second, 8, 8, 0, 0)
    rig.request(fifo, "wait_barrier")
    rig.request(surface, "attach", second, 0, 0)
    rig.request(surface, "commit")
    assert not named(rig.compositor_got(), "attach", "wait_barrier")
    assert (NEXT + 2, "release") in rig.app_got()
    assert rig.order("picture", window=2)["value"] == []
    rig.order("hand_back")
    rig.request(fifo, "wait_barrier")
    assert {(surface, "attach", second, 0, 0), (fifo, "wait_barrier")} <= set(rig.compositor_got())


@pytest.mark.parametrize("has_nvidia", [False, True])
def test_explicit_sync_is_offered_only_to_the_driver_that_needs_it(rig, monkeypatch, tmp_path, has_nvidia):
    monkeypatch.setattr("deskhand.relay.surfaces._NVIDIA", tmp_path if has_nvidia else tmp_path / "absent")
    names = [b"zwp_linux_dmabuf_v1", b"wp_linux_drm_syncobj_manager_v1"]
    for number, name in enumerate(names):
        rig.event(ids.REGISTRY, "global", number, name, 1)
    assert [each[3] for each in rig.app_got()] == names[: 1 + has_nvidia]


def test_repaints_are_told_once_in_the_windows_points_or_else_as_unseen(rig, monkeypatch):
    def repaints():
        told = rig.order("repaints", window=1)["value"]
        return told and [box for box, _ in told]

    rig.request(SURFACE, "set_buffer_scale", 2)
    rig.request(XDG, "set_window_geometry", 1, 2, 10, 10)
    rig.request(SURFACE, "commit")
    assert repaints() is None
    rig.request(SURFACE, "damage_buffer", 9, 8, 4, 4)
    rig.request(SURFACE, "damage", 1, 2, 3, 4)
    rig.request(SURFACE, "commit")
    assert [repaints(), repaints()] == [[(3, 2, 3, 2), (0, 0, 3, 4)], []]
    monkeypatch.setattr("deskhand.relay.surfaces._STALLED_SECONDS", 0)
    rig.event(KEYBOARD, "enter", 7, SURFACE, b"")
    rig.request(SURFACE, "frame", NEXT)
    assert repaints() is None


def test_the_compositor_hears_nothing_of_our_text_and_its_own_still_counts(rig):
    field = NEXT + 1
    rig.request(ids.REGISTRY, "bind", 9, b"zwp_text_input_manager_v3", 1, NEXT)
    rig.request(NEXT, "get_text_input", field, SEAT)
    rig.take_over()
    rig.forget()
    assert rig.order("begin_text", window=1)["value"] and not rig.order("text", text="early")["value"]
    rig.request(field, "enable")
    rig.request(field, "commit")
    assert rig.order("text", text="é")["value"] and not rig.compositor_got()
    rig.event(field, "enter", SURFACE)
    rig.request(field, "commit")
    rig.event(field, "done", 1)
    assert [each[1:] for each in rig.app_got()] == [
        *[("enter", SURFACE), ("commit_string", "é".encode()), ("done", 1), ("leave", SURFACE)],
        *[("enter", SURFACE), ("done", 2)],
    ]
    assert not rig.order("begin_text", window=1)["value"]


def test_gtks_plea_for_the_focus_is_dropped_only_while_the_agent_works(rig):
    rig.request(ids.REGISTRY, "bind", 9, b"gtk_shell1", 5, NEXT)
    rig.request(NEXT, "get_gtk_surface", NEXT + 1, SURFACE)
    rig.take_over()
    rig.request(NEXT + 1, "present", 1)
    rig.order("hand_back")
    rig.request(NEXT + 1, "present", 2)
    assert named(rig.compositor_got(), "present") == [(NEXT + 1, "present", 2)]


def test_the_menus_of_an_app_on_a_gpu_reach_the_compositor_and_grab_nothing(rig):
    on_a_gpu(rig)
    rig.request(ids.COMPOSITOR, "create_surface", NEXT + 6)
    rig.request(ids.SHELL, "get_xdg_surface", NEXT + 7, NEXT + 6)
    rig.request(ids.SHELL, "create_positioner", NEXT + 8)
    rig.request(NEXT + 7, "get_popup", NEXT + 9, XDG, NEXT + 8)
    rig.request(NEXT + 9, "grab", SEAT, 1)
    assert rig.compositor_got()[-1][1] == "get_popup"


def test_the_compositor_hears_nothing_of_the_agents_menu(rig):
    rig.take_over()
    rig.request(ids.COMPOSITOR, "create_surface", NEXT)
    rig.request(ids.SHELL, "get_xdg_surface", NEXT + 1, NEXT)
    rig.request(ids.SHELL, "create_positioner", NEXT + 2)
    rig.request(NEXT + 1, "get_popup", NEXT + 3, XDG, NEXT + 2)
    rig.request(NEXT + 3, "grab", SEAT, 1)
    rig.request(NEXT, "commit")
    rig.request(NEXT + 1, "ack_configure", named(rig.app_got(), "configure")[-1][2])
    rig.request(NEXT, "attach", BUFFER, 0, 0)
    rig.request(NEXT, "commit")
    rig.order("hand_back")
    assert (NEXT + 3, "popup_done") in rig.app_got()
    for number in (NEXT + 3, NEXT + 1):
        rig.request(number, "destroy")
    assert {each[1] for each in rig.compositor_got()} == {"create_surface", "create_positioner", "sync"}


def test_devices_that_the_seat_lacks_never_reach_the_compositor():
    with Rig() as rig:
        rig.with_window(capabilities=0).order("begin")
        assert rig.app_got() == [(SEAT, "capabilities", 3)]
        rig.get_devices()
        assert rig.compositor_got() == [(1, "sync", KEYBOARD), (1, "sync", POINTER)]
        rig.event(1, "delete_id", KEYBOARD)
        rig.event(SEAT, "capabilities", 2)
        rig.request(KEYBOARD, "release")
        assert rig.app_got() == [(SEAT, "capabilities", 0), (SEAT, "capabilities", 2), (1, "delete_id", KEYBOARD)]
        assert (rig.compositor_got(), rig.relay.failure) == ([], None)


def test_the_compositors_offer_makes_way_for_ours_and_outlasts_it(rig):
    rig.take_over()
    rig.order("offer", selection="clipboard", tag="a", formats=["text/plain"])
    assert (DEVICE, "selection", FIRST_OFFER) in rig.app_got()
    rig.event(KEYBOARD, "enter", 7, SURFACE, b"")
    rig.event(DEVICE, "data_offer", FIRST_OFFER)
    rig.event(DEVICE, "selection", FIRST_OFFER)
    assert rig.app_got()[-1] == (DEVICE, "selection", FIRST_OFFER + 1)
    rig.order("offer", selection="clipboard", tag="b", formats=["text/plain"])
    rig.request(FIRST_OFFER + 1, "destroy")
    rig.order("hand_back")
    rig.request(named(rig.app_got(), "selection")[-1][2], "receive", b"text/plain", rig.file())
    assert [each[:3] for each in rig.compositor_got()] == [(FIRST_OFFER, "receive", b"text/plain")]


def test_a_covered_window_gets_each_frame_callback_once(rig):
    rig.request(SURFACE, "frame", NEXT)
    rig.order("look")
    rig.relay.orders.surfaces.send_frames()
    rig.event(NEXT, "done", 0)
    rig.event(1, "delete_id", NEXT)
    assert [each[:2] for each in rig.app_got()] == [(NEXT, "done"), (1, "delete_id")]
    rig.request(SURFACE, "attach", BUFFER, 0, 0)
    assert [each[1] for each in rig.compositor_got()] == ["frame", "attach"]


@pytest.mark.parametrize("is_host", [False, True])
def test_only_a_host_is_answered(tmp_path, is_host):
    door, caller = (socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) for _ in range(2))
    with door, caller, Rig(door) as rig, open(tmp_path / ("screen-00000000.alive" if is_host else "other"), "w"):
        door.bind("")
        door.listen()
        caller.connect(door.getsockname())
        rig.pump()
        if is_host:
            caller.send(b'[0, %d, "state", {}]' % VERSION)
            rig.pump()
        assert bool(caller.recv(4096)) == is_host


def test_a_hosts_connection_to_the_bus_outlasts_it_for_a_while(tmp_path, monkeypatch):
    door, host = (socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) for _ in range(2))
    bus, connection = socket.socketpair()
    with door, bus, Rig(door) as rig, open(tmp_path / "screen-00000000.alive", "w"):
        door.bind("")
        door.listen()
        with host, connection:
            host.connect(door.getsockname())
            socket.send_fds(host, [b'[0, %d, "begin", {}]' % VERSION], [connection.fileno()])
            rig.pump()
        rig.pump()
        assert not select.select([bus], [], [], 0)[0]
        later = time.monotonic() + 60
        monkeypatch.setattr("time.monotonic", lambda: later)
        rig.pump()
        assert bus.recv(1, socket.MSG_DONTWAIT) == b""


@pytest.mark.parametrize(
    ("adjustments", "place"), [(0, (90, 90, 30, 40)), (1 | 8, (70, 40, 30, 40)), (16 | 32, (90, 90, 10, 10))]
)
def test_a_menu_slides_flips_or_shrinks_to_stay_on_its_monitor(adjustments, place):
    below_left = Positioner((30, 40), (90, 80, 10, 10), anchor=6, gravity=8, adjustments=adjustments)
    assert below_left.place((0, 0, 100, 100)) == place
