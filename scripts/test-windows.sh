#!/bin/sh
# Installs the built wheel into Windows CPython, and runs tests/windows there under Wine. Arguments go to pytest.
# It needs an X display of its own, as from xvfb-run.
set -eu
folder=$PWD/.venv/windows
sh scripts/install-wine.sh "$folder" .venv/bin/uv

scratch=$(mktemp -d)
export WINEPREFIX="$scratch/prefix" WINELOADER="$folder/wine/usr/lib/wine/wine64" WINEDEBUG=-all LC_ALL=C.UTF-8
# No offer to download .NET or a browser engine, and no entries in the real desktop's menus.
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe="
unset WAYLAND_DISPLAY
server() { "$folder/wine/usr/lib/wine/wineserver" "$@"; }
# The server is this prefix's alone, and its processes end with it.
trap 'server --kill || :; server --wait; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM

.venv/bin/uv build --quiet --wheel --python .venv/bin/python --out-dir "$scratch"
env -u DISPLAY "$WINELOADER" wineboot --init >"$scratch/boot.log" 2>&1 || { cat "$scratch/boot.log"; exit 1; }
# In a desktop of its own Wine manages the windows, as Windows does.
env -u DISPLAY "$WINELOADER" reg add 'HKCU\Software\Wine\Explorer' /v Desktop /d Default /f >/dev/null 2>&1
env -u DISPLAY "$WINELOADER" reg add 'HKCU\Software\Wine\Explorer\Desktops' /v Default /d 1280x800 /f >/dev/null 2>&1
server --kill
server --wait
server --persistent

# Not through a pipe, which Wine's own services would inherit and keep open.
python() {
    : >"$scratch/said"
    "$WINELOADER" "$folder/python/python.exe" -u "$@" </dev/null >"$scratch/said" 2>&1 &
    tail --follow --lines=+1 --sleep-interval=0.2 --pid=$! "$scratch/said"
    wait $!
}
python -m pip install --quiet --no-index --no-deps --force-reinstall --no-warn-script-location "Z:$(echo "$scratch"/*.whl)"
# A first import compiles, which on a busy machine takes longer than a client waits for its host.
python -c 'import deskhand.host.server, deskhand.backends.windows.desktop, deskhand.ui.service; deskhand.commands.commands()'
# Only here are the Windows Runtime's stubs at hand.
mkdir "$scratch/stubs"
ln -s "$folder/python/Lib/site-packages/winrt" "$scratch/stubs/winrt"
MYPYPATH="$scratch/stubs" .venv/bin/mypy --platform win32 --python-version 3.12 --cache-dir "$folder/mypy" \
    src/deskhand/backends/windows/capture.py src/deskhand/backends/windows/ocr.py
python -X utf8 -m pytest -c tests/windows/pytest.ini -m 'not native' tests/windows "$@"
