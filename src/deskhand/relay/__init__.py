"""The process that sits between a Wayland app and its compositor.

No compositor lets one client send input to another's window, but an app believes whatever arrives on its own socket.
The relay passes all bytes and descriptors on, and adds or drops a few messages while the host steers it.

An app ends when its connection does, so this package imports only the standard library, all of it at the start.
"""
