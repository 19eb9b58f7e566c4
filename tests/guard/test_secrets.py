"""Secrets in a real Secret Service, typed into real password fields."""

import json
from pathlib import Path

import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import NATIVE, Form, Log, browser_command, fresh, serve
from tests.support.marks import slow
from tests.support.web_pages import launch

VALUE = 'c0rrect "h0rse" bättery'
TRACE = "h0rse"
MASKED_LINES = """<textarea aria-label="Notes"></textarea>
<textarea aria-label="Key" style="-webkit-text-security: disc"></textarea>
<script>
  let told = Promise.resolve();
  const tell = (...said) => { told = told.then(() => fetch("/", { method: "POST", body: JSON.stringify(said) })); };
  addEventListener("paste", ({ target }) => tell("pasted", target.ariaLabel));
  oninput = ({ target }) => tell(target.ariaLabel, target.value);
</script>"""


@pytest.fixture(scope="module")
def keyring(shared_screen):
    screen = shared_screen
    pid = screen.spawn("sh", "-c", "printf test | exec gnome-keyring-daemon --foreground --unlock --components=secrets")
    ask = ("dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames")
    assert until(lambda: "org.freedesktop.secrets" in screen.tool(*ask))
    yield
    for secret in screen("secret", "list")["secrets"]:
        screen("secret", "remove", secret["name"])
    screen.end([pid])


def test_a_secret_fills_its_field_and_shows_nowhere(keyring, screen):
    screen.set_policy('allow = ["form_gtk3.py", "form_qt6.py"]')
    form, other = screen.form(), screen.form("qt6", "Other")
    screen("secret", "set", "login", "--app", "FORM_GTK3.PY", input=f"{VALUE}\r\n".encode())
    screen("trace", "start")
    fill = ("type", 'textfield "Password"', "--secret", "login", "--window")
    assert screen.code(*fill, other.window) == "POLICY_DENIED"
    assert screen.code("type", 'textfield "Name"', "--secret", "login", "--window", form.window) == "POLICY_DENIED"
    assert screen.code("type", 'textfield "Password"', "--secret", "none", "--window", form.window) == "INVALID_ARGS"
    replies = [screen(*fill, form.window), screen(*fill, form.window, "--tier", "background")]
    assert [reply["effect"] for reply in replies] == ["confirmed"] * 2
    assert form.got("password", VALUE) and not form.all("name") and not other.all("password")

    # As an app does that reveals a password, and to a host that has not typed it.
    replies.append(screen("type", 'textfield "Name"', VALUE))
    assert """.type(target='textfield "Password"', secret="login")""" in screen("trace", "export")["script"]
    screen("stop")
    shown = screen.text("snapshot", "--window", form.window)
    assert 'value="[secret]"' in shown
    replies += [shown, screen("snapshot"), screen("secret", "list"), screen("log", "-n", 100)]
    assert TRACE not in json.dumps(replies)
    files = [path for path in screen.own.rglob("*") if path.is_file()]
    assert files and not [path for path in files if TRACE.encode() in path.read_bytes()]
    typed = [entry for entry in replies[-1]["entries"] if entry["command"] == "type"][-1]
    assert (typed["text_length"], typed["app"], typed["route"]) == (len(VALUE), "Form_gtk3.py", "accessibility")

    screen("secret", "remove", "login")
    assert screen.code(*fill, form.window) == "INVALID_ARGS"


def test_a_secret_is_masked_in_the_log(keyring, screen):
    screen.set_policy('approval = "allow-all"')
    form = screen.form()
    # Words that the log itself has.
    screen("secret", "set", "words", "--app", "other", input=b"waited")
    path = screen("trace", "start")["path"]
    failed = screen.raw("click", "Missing", "--window", form.window, "--timeout", 1500, "--verbose").stderr.decode()
    assert "ms: [secret]" in failed and "ms: [secret]" in Path(path).read_text()
    screen("secret", "remove", "words")
    screen("stop")


@pytest.mark.slow
def test_a_secret_that_an_app_reveals_is_masked_in_ocr_even_if_misread(keyring, screen):
    screen.set_policy('approval = "allow-all"')
    # The app shows tulip-Harbour-42, which to the mask is a misreading of this.
    screen("secret", "set", "pin", "--app", "depot_tk", input=b"tulip-Harb0ur-42")
    screen.launch(SYSTEM_PYTHON, APPS / "depot_tk.py", fresh(screen, "depot") / "log", 1, "light")
    replies = [screen("snapshot"), screen("press", "F2"), screen("ocr", "--force"), screen("read")]
    replies += [screen("screenshot", "--marks"), screen("find", "--name", "tulip")]
    assert "Password: | [secret]" in replies[3]["text"]
    assert "tulip" not in json.dumps(replies)
    screen("secret", "remove", "pin")


@pytest.mark.parametrize("browser", ["chromium", slow("firefox")])
def test_in_a_browser_a_secret_is_for_one_origin(keyring, screen, browser):
    screen.set_policy('approval = "allow-all"')
    log = Log(fresh(screen, "page") / "log")
    url = serve((APPS / "form.html").read_text(), log.path)
    # The page is on the origin of the secret `outer`, and its field in a frame of another.
    outer = serve(f'<iframe src="{url}" width="850" height="500"></iframe>')
    app = screen.launch(*browser_command(screen, browser, outer))["window"]["app_name"]
    for name, origin in (("outer", outer), ("inner", url.upper())):
        screen("secret", "set", name, "--app", app, "--origin", origin, input=VALUE.encode())
    fill = ("type", 'textfield "Password"', "--timeout", 60_000, "--secret")
    assert url.rstrip("/") in screen.fails("POLICY_DENIED", *fill, "outer").message
    assert not log.all("password")
    screen(*fill, "inner")
    assert log.got("password", VALUE)


@pytest.mark.parametrize("toolkit", NATIVE)
def test_a_passwords_text_is_never_read(desk, toolkit):
    form, field = Form(desk, toolkit), 'textfield "Password"'
    replies = [form.text("type", field, TRACE)]
    assert form.got("password", TRACE)
    reads = (["snapshot", "--all"], ["snapshot", "--json"], ["read"], ["read", field], ["find", "--value", TRACE[:3]])
    for words in (*reads, ["get", field, "--property", "text"], ["select-text", field], ["click", "textfield"]):
        done = desk.raw("--window", form.window, *words)
        replies.append((done.stdout + done.stderr).decode())
    script = f"""app = desktop.app(window={form.window!r})
app.set_value({field!r}, {TRACE!r}, verbose=True)
app.click("Nowhere", timeout=0)"""
    replies.append(str(desk.fails("ELEMENT_NOT_FOUND", "run", input=script.encode())))
    assert "line 2: set-value" in replies[-1]
    assert TRACE not in "".join(replies) + desk.text("log", "--json")


@pytest.mark.slow
def test_a_secret_is_never_pasted(keyring, screen):
    screen.set_policy('approval = "allow-all"')
    log, value = Log(fresh(screen, "page") / "log"), "k3y-" * 110
    url = serve(MASKED_LINES, log.path)
    app = launch(screen, "chromium tab", url)["window"]["app_name"]
    screen("secret", "set", "key", "--app", app, "--origin", url, input=value.encode())
    by_keys = ("--tier", "background", "--timeout", 60_000)
    screen("type", 'textfield "Key"', "--secret", "key", *by_keys)
    assert log.got("Key", value)
    # Any other text of that length does go through the clipboard.
    screen("set-value", 'textfield "Notes"', "word" * 110, *by_keys)
    assert log.got("Notes", "word" * 110) and log.all("pasted") == ["Notes"]
    screen("secret", "remove", "key")
