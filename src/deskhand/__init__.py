"""deskhand lets AI agents use desktop apps while a person keeps working."""

from deskhand.version import __version__ as __version__

__all__ = ["App", "AsyncApp", "AsyncDesktop", "AsyncElement", "Code", "DeskhandError", "Desktop", "Element"]

# The thin CLI imports this on every call, so it loads neither the library nor `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from deskhand.fronts.library.awaited import AsyncApp, AsyncDesktop, AsyncElement
    from deskhand.fronts.library.blocking import App, Desktop, Element
    from deskhand.model import Code, DeskhandError
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'deskhand' has no attribute {name!r}")
        import importlib

        library = "fronts.library.awaited" if name.startswith("Async") else "fronts.library.blocking"
        home = "model.errors" if name in ("Code", "DeskhandError") else library
        return getattr(importlib.import_module(f"deskhand.{home}"), name)


del TYPE_CHECKING
