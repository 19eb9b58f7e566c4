"""Help and shell completion."""

from typing import Annotated, Literal

from deskhand.registry import About, Call, Kind, Place, Result, command
from deskhand.registry.completion import completion_script
from deskhand.registry.help import explain


@command(Kind.ADMIN, place=Place.HOST, all_fronts=True, audited=False)
async def help(
    call: Call,
    topic: Annotated[list[str], About("A command, or options, targets, results, errors, scripts, environment.")] = [],  # noqa: B006
) -> Result:
    """Explain a command or a topic."""
    text = explain(" ".join(topic))
    return Result({"text": text}, text)


@command(Kind.ADMIN, place=Place.CLIENT)
async def completion(call: Call, shell: Annotated[Literal["bash", "zsh", "fish"], About("Which shell.")]) -> Result:
    """Print a script that completes commands, flags and their choices.

    Put one line in the shell's start-up file. For zsh it goes after `compinit`.

        eval "$(deskhand completion bash)"
        eval "$(deskhand completion zsh)"
        deskhand completion fish | source
    """
    script = completion_script(shell)
    return Result({"script": script}, script)
