"""Plays the person at the dialog of KDE's portal, given its pid and a wish: share, once or cancel."""

import sys

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi


def children(node):
    return filter(None, map(node.get_child_at_index, range(node.get_child_count())))


pid, wish = int(sys.argv[1]), sys.argv[2]
nodes = [app for app in children(Atspi.get_desktop(0)) if app.get_process_id() == pid]
for node in nodes:
    nodes += children(node)
names = ("Cancel", "Deny") if wish == "cancel" else ("Approve", "Share")
button = next(node for node in nodes if "button" in node.get_role_name() and node.get_name() in names)
for box in (node for node in nodes if node.get_role_name() == "check box"):
    if box.get_state_set().contains(Atspi.StateType.CHECKED) != (wish == "share"):
        box.do_action(0)
button.do_action(next(n for n in range(button.get_n_actions()) if button.get_action_name(n) == "Press"))
