"""The protocols that pywayland does not bring, as far as they are used. A message's place in its list is its number."""

from collections.abc import Callable
from typing import Any

from pywayland.protocol_core import Argument, ArgumentType, Interface, Proxy

_TYPES = {
    "i": ArgumentType.Int,
    "u": ArgumentType.Uint,
    "f": ArgumentType.Fixed,
    "s": ArgumentType.String,
    "o": ArgumentType.Object,
    "n": ArgumentType.NewId,
    "h": ArgumentType.FileDescriptor,
    "a": ArgumentType.Array,
}
_ITSELF = object()


def _method(name: str, number: int, made: Any) -> Callable[..., Any]:
    def send(proxy: Any, *arguments: object) -> Any:
        if made:
            return proxy._marshal_constructor(number, made, *arguments)
        proxy._marshal(number, *arguments)
        return proxy._destroy() if name in ("destroy", "release") else None

    send.__name__ = name
    return send


def _declare(name: str, requests: str, events: str = "", version: int = 1, **kinds: Any) -> Any:
    """Each message is `name:signature`. `kinds` has, by message, the interface of the object that it brings."""
    interface: Any = type(name, (Interface,), {"name": name, "version": version})
    methods: dict[str, object] = {}
    for messages, register in ((requests, interface.request), (events, interface.event)):
        for number, message in enumerate(messages.split()):
            member, _, signature = message.partition(":")
            kind = interface if kinds.get(member) is _ITSELF else kinds.get(member)
            typed = "n" if "n" in signature else "o"
            arguments = [Argument(_TYPES[code], code == "o", kind if code == typed else None) for code in signature]
            method = register(*arguments)(_method(member, number, kind if typed == "n" else None))
            methods |= {member: method} if messages is requests else {}
    interface._gen_c()
    interface.proxy_class = type(f"{name}_proxy", (Proxy,), {"interface": interface, **methods})
    return interface


_FRAME = _declare("zwlr_screencopy_frame_v1", "copy:o destroy", "buffer:uuuu flags:u ready:uuu failed")
SCREENCOPY = _declare("zwlr_screencopy_manager_v1", "capture_output:nio", capture_output=_FRAME)

_POINTER = _declare(
    "zwlr_virtual_pointer_v1",
    "motion:uff motion_absolute:uuuuu button:uuu axis:uuf frame axis_source:u axis_stop:uu axis_discrete:uufi destroy",
)
POINTERS = _declare("zwlr_virtual_pointer_manager_v1", "create:on", create=_POINTER)

_KEYBOARD = _declare("zwp_virtual_keyboard_v1", "keymap:uhu key:uuu modifiers:uuuu destroy")
KEYBOARDS = _declare("zwp_virtual_keyboard_manager_v1", "create:on", create=_KEYBOARD)

# Each `end` is the request that destroys the object, which here stays to get its last events.
_GRAB = _declare("zwp_input_method_keyboard_grab_v2", "end", "keymap:uhu key:uuuu modifiers:uuuuu repeat_info:ii")
_INPUT_METHOD = _declare(
    "zwp_input_method_v2",
    "commit_string:s set_preedit_string:sii delete_surrounding_text:uu commit:u get_input_popup_surface:no"
    " grab_keyboard:n end",
    "activate deactivate surrounding_text:suu text_change_cause:u content_type:uu done unavailable",
    grab_keyboard=_GRAB,
)
INPUT_METHODS = _declare("zwp_input_method_manager_v2", "get_input_method:on", get_input_method=_INPUT_METHOD)

_OFFER = _declare("zwlr_data_control_offer_v1", "receive:sh destroy", "offer:s")
_SOURCE = _declare("zwlr_data_control_source_v1", "offer:s destroy", "send:sh cancelled")
_DEVICE = _declare(
    "zwlr_data_control_device_v1",
    "set_selection:o destroy set_primary_selection:o",
    "data_offer:n selection:o finished primary_selection:o",
    version=2,
    data_offer=_OFFER,
    selection=_OFFER,
    primary_selection=_OFFER,
)
DATA_CONTROL = _declare(
    "zwlr_data_control_manager_v1",
    "create_data_source:n get_data_device:no",
    version=2,
    create_data_source=_SOURCE,
    get_data_device=_DEVICE,
)

_LAYER = _declare(
    "zwlr_layer_surface_v1",
    "set_size:uu set_anchor:u set_exclusive_zone:i set_margin:iiii set_keyboard_interactivity:u get_popup:o"
    " ack_configure:u destroy",
    "configure:uuu closed",
)
LAYERS = _declare("zwlr_layer_shell_v1", "get_layer_surface:noous", get_layer_surface=_LAYER)

_TOPLEVEL = _declare(
    "zwlr_foreign_toplevel_handle_v1",
    "set_maximized unset_maximized set_minimized unset_minimized activate:o close set_rectangle:oiiii destroy"
    " set_fullscreen:o unset_fullscreen",
    "title:s app_id:s output_enter:o output_leave:o state:a done closed parent:o",
    version=3,
    parent=_ITSELF,
)
TOPLEVELS = _declare("zwlr_foreign_toplevel_manager_v1", "stop", "toplevel:n finished", version=3, toplevel=_TOPLEVEL)

_TIMEOUT = _declare("org_kde_kwin_idle_timeout", "release", "idled resumed")
OLD_IDLE = _declare("org_kde_kwin_idle", "get_idle_timeout:nou", get_idle_timeout=_TIMEOUT)
