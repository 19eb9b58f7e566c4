"""The manual's loops, through each vendor's real SDK. Its transport is a function, so nothing leaves the process."""

import asyncio
import json
import re
from pathlib import Path

import anthropic
import httpx2
import openai
import pytest
from google import genai

from deskhand import AsyncDesktop, DeskhandError, Desktop
from deskhand.adapters import Adapter, AsyncAdapter
from tests.support.serving import spot

MANUAL = (Path(__file__).parents[2] / "docs/reference/adapters.md").read_text()
NOWHERE = {"base_url": "http://vendor.invalid"}


def claude(http, x, y):
    def said(*content):
        usage = {"input_tokens": 1, "output_tokens": 1}
        return {"id": "m", "type": "message", "role": "assistant", "model": "m", "usage": usage, "content": content}

    use = {"type": "tool_use", "toolset_name": "computer", "caller": {"type": "direct"}}
    click = use | {"id": "call_1", "name": "left_click", "input": {"coordinate": [x, y]}}
    look = use | {"id": "call_2", "name": "screenshot", "input": {}}
    replies = [said(click, look), said({"type": "text", "text": "Done."})]
    return anthropic.Anthropic(api_key="none", http_client=http, **NOWHERE), replies


def gpt(http, x, y):
    call = {"type": "computer_call", "id": "c", "call_id": "call_1", "status": "completed", "pending_safety_checks": []}
    call["actions"] = [{"type": "click", "button": "left", "x": x, "y": y}]
    replies = [
        {"id": "r", "output": [{"type": "reasoning", "id": "t", "summary": []}, call]},
        {"id": "s", "output": []},
    ]
    return openai.OpenAI(api_key="none", http_client=http, **NOWHERE), replies


def gemini(http, x, y):
    call = {"type": "function_call", "id": "call_1", "name": "click", "arguments": {"x": x / 1.28, "y": y / 0.8}}
    done = {"type": "model_output", "content": [{"type": "text", "text": "Done."}]}
    replies = [
        {"id": "r", "status": "requires_action", "steps": [call]},
        {"id": "s", "status": "completed", "steps": [done]},
    ]
    return genai.Client(api_key="none", vertexai=False, http_options={"httpx_client": http, **NOWHERE}), replies


@pytest.mark.parametrize(("heading", "vendor"), [("Anthropic", claude), ("OpenAI", gpt), ("Gemini", gemini)])
def test_the_manual_s_loop(desk, form, heading, vendor):
    app, sent, names = form(), [], {}

    def transport(request):
        sent.append(request.content.decode())
        return httpx2.Response(200, json=replies[len(sent) - 1])

    client, replies = vendor(httpx2.Client(transport=httpx2.MockTransport(transport)), *spot(app, 'button "Press"'))
    exec(re.search(rf"### {heading}\s+```python(.*?)```", MANUAL, re.S)[1], names)
    with Desktop(desk.name, session=desk.session) as desktop:
        names["work"](client, "a-model", desktop, "Press the button.")
    assert app.all("pressed") == [1]
    assert len(sent) == 2 and '_id": "call_1"' in json.dumps(json.loads(sent[1])) and "iVBORw0KGgo" in sent[1]


def test_an_app_s_handle_is_the_screen_while_a_person_s_window_covers_it(desk, form, person):
    app = form()
    box = app("get", "Pad", "--property", "bounds")["value"]
    person()
    turn = [{"action": "mouse_move", "coordinate": [30, box["y"] + 5]}, {"action": "left_click"}]

    async def work():
        async with AsyncDesktop(desk.name, session=desk.session) as desktop:
            computer = AsyncAdapter("anthropic", await desktop.app(f"pid:{app.pid}", tier="background"))
            return await computer.size(), await computer.answer(turn)

    size, results = asyncio.run(work())
    assert size == (640, 520) and app.all("down") == [[30, 5]] and "disturbed" not in json.dumps(results)


def test_a_call_that_can_have_no_result_raises(desk):
    call = {"type": "computer_call", "action": {"type": "wait"}, "pending_safety_checks": [{"id": "s"}]}
    with Desktop(desk.name) as desktop, pytest.raises(DeskhandError, match="CONFIRM_REQUIRED"):
        Adapter("openai", desktop).answer(call)
