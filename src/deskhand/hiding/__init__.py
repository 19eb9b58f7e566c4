"""Keeping the hidden files and folders of the user's HOME from a private desktop's apps. Linux only.

`launcher` starts each program through `wrapper`, which restricts itself and then becomes that program. The wrapper
delays every launch, so all that it imports is this package and quick modules of the standard library.
"""
