"""What all the formats share: a screen with a pointer and a keyboard, made of commands."""

import base64
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from deskhand.engine.result import Result
from deskhand.model import DeskhandError, Point
from deskhand.model.text import quote, shorten

Json = dict[str, Any]


class Answer(NamedTuple):
    action: str
    # A failure may have both: a result in the vendor's format, and our error.
    data: Json | None
    error: DeskhandError | None = None
    # A message that tells the model of the error, where the vendor's result cannot.
    note: Json | None = None
    # Whether each call has its result, so that the model can go on.
    complete: bool = True


class Image(NamedTuple):
    media_type: str
    base64: str


@dataclass
class Driver:
    send: Callable[[str, Mapping[str, Any]], Awaitable[Result]]
    # Whether more requests can follow.
    lasting: bool = True
    # Modifiers that a model has pressed. They are sent with each action, so the person's keyboard is never left stuck.
    held: list[str] = field(default_factory=list)
    _size: tuple[int, int] | None = None

    async def run(self, command: str, arguments: Mapping[str, Any]) -> Result:
        return await self.send(command, {"screen": True, **arguments})

    async def do(self, command: str, **arguments: Any) -> str:
        return (await self.run(command, arguments)).text

    async def point(self, command: str, target: Point | None, keys: Sequence[str] = (), **arguments: Any) -> str:
        """A pointer command, at a pixel of the screenshot or else where the pointer is."""
        target = target or await self.pointer()
        return await self.do(command, target=str(target), modifiers=self._with_held(keys), **arguments)

    async def scroll(self, target: Point | None, keys: Sequence[str], dx: int, dy: int) -> str:
        """In notches of the wheel. Every vendor's format allows zero, which only moves the pointer."""
        return await (self.point("scroll", target, keys, dx=dx, dy=dy) if dx or dy else self.point("move", target))

    async def drag(self, path: Sequence[Point], keys: Sequence[str] = ()) -> str:
        return await self.do("drag", targets=list(map(str, path)), modifiers=self._with_held(keys))

    def _with_held(self, keys: Sequence[str]) -> str:
        return "+".join(filter(None, [*self.held, *keys]))

    async def pointer(self) -> Point:
        data = (await self.run("cursor-position", {})).data
        return Point(data["x"], data["y"])

    async def wait(self, seconds: float) -> str:
        return await self.do("wait", ms=round(seconds * 1000))

    async def picture(self, command: str = "screenshot", **arguments: Any) -> Image:
        result = await self.run(command, {"base64": True, **arguments})
        if command == "screenshot":
            self._size = result.data["width"], result.data["height"]
        return Image(result.pictures[0].media_type, base64.b64encode(result.pictures[0].content).decode())

    async def size(self) -> tuple[int, int]:
        if not self._size:
            await self.picture()
        assert self._size
        return self._size

    async def confirm(self, question: str) -> None:
        """Return only if the person agrees."""
        try:
            await self.send("safety-check", {"question": shorten(question, 4900).replace("\0", "")})
        except DeskhandError as error:
            said = f"the model's vendor wants a person's word, so nothing was done: {quote(shorten(question, 1000))}"
            error.message = f"{said}\n{error.message}"
            raise


def toward(direction: str, distance: int) -> tuple[int, int]:
    return {"up": (0, -distance), "down": (0, distance), "left": (-distance, 0), "right": (distance, 0)}[direction]
