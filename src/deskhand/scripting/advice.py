"""What to write in place of Python that the sandbox lacks."""

import re

MODULES = (
    *("base64", "bisect", "collections", "copy", "csv", "dataclasses", "datetime", "decimal", "functools", "hashlib"),
    *("itertools", "json", "math", "random", "re", "statistics", "time", "tomllib", "typing", "unicodedata"),
)
_ADVICE = {
    r"yield": "Build a list and return it.",
    r"'del' statement": "Use d.pop(key) or items.pop(index), or set the name to None.",
    r"method decorators": "Write a plain method, or a function outside the class.",
    r"does not support subclassing": "Use a plain class, and raise a built-in exception such as ValueError.",
    r"^ModuleNotFoundError|^ImportError": f"There are no processes or network here. Use {', '.join(MODULES)}.",
    r"asyncio.sleep": "Use sleep(ms).",
    r"^PermissionError|not supported in this environment": (
        "A script has no files or environment. Put the data in the code, print what you need, "
        'or open the file in an app: desktop.app("mousepad", "notes.txt")'
    ),
    r"name '(exit|quit)'|attribute 'exit'": "Put the steps in a function and return from it, or raise an exception.",
    r"name 'input'": "Nobody can answer here. End the script, and ask in your own reply.",
    r"name '(dir|vars|globals)'": "help() lists every method.",
    r"name 'app'": 'Get a handle first: app = desktop.app("NAME")',
    r"^NameError": "Define it first. Only desktop, sleep(ms) and help are built in; commands are methods: app.click()",
    r"'RuntimeError' object has no attribute": "In a script, use str(error): it starts with the code.",
    r"'dict' object has no attribute": 'A result is a dict: result["effect"]. For a handle, use desktop.app(name).',
    r"'list' object has no attribute": "That is a list. Take one item of it, or use find for one element.",
    r"'Element' object is not (subscriptable|iterable)": "find gives one element: element.name. find_all gives a list.",
    r"can't be awaited|be used in 'await'": "Leave out await: every method waits by itself.",
    r"^NotImplementedError": "The sandbox lacks this part of Python. Use plain functions, loops, lists and dicts.",
}


def advice(fault: str) -> str:
    found = (text for pattern, text in _ADVICE.items() if re.search(pattern, fault))
    return next(found, "Correct it, and run only what has not run yet. Names that were set are kept.")
