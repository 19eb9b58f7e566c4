"""Traces: recording a session's steps, and making a page or a script of them."""
