# `make demo` and `make test` set up all that they need, system packages included.
PYTHON ?= python3
BIN := .venv/bin
TYPESCRIPT := tests/fronts/typescript
# Left to `test-longer`, so that `test` takes under ten minutes.
LONGER := $(addprefix tests/,desktops fronts host matrix registration scripting soak tracing truth)
NOT_WINDOWS := (backends/(atspi|linux|macos|uno|wayland|x11)/|deskhand/(desktops|hiding|relay)/|system/.*(linux|macos|posix)|methods\.py)
WHEELS_FOR := MACOSX_DEPLOYMENT_TARGET=14.0 $(BIN)/uv pip install --quiet --python $(BIN)/python \
	--only-binary :all: --python-platform
# Fails if installing there would need a compiler.
ALL_THERE := --dry-run --target .venv/none -r pyproject.toml -c requirements.txt
NOT_MACOS := (backends/(atspi|linux|uno|wayland|windows|x11)/|deskhand/(hiding|relay)/|system/(.*windows|win32|tokens|authenticode|linux)|methods\.py)
# Without cached bytecode, each of the many processes that the tests start takes several times as long.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test jobs test-windows check bench matrix truth tasks soak fuzz dist reference promises pins

demo: demo-packages .venv/ready
	$(BIN)/deskhand demo

# First and all at once, so that sudo or an administrator is asked once.
.PHONY: demo-packages
demo-packages:
	@{ $(PYTHON) -c 'import ensurepip' 2>/dev/null || echo python3-venv; } | sh scripts/install-packages.sh - scripts/packages-demo.txt

test: .venv/ready test-packages
	$(BIN)/pytest -n 4 --dist loadfile $(addprefix --ignore=,$(LONGER))

.PHONY: test-longer
test-longer: .venv/ready test-packages
	$(BIN)/pytest -n 4 --dist loadfile $(LONGER)

jobs: .venv/ready test-packages
	$(BIN)/pytest -n 2 --dist loadfile -m slow tests/jobs

check: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 $$(find src -name '*.py' | grep -Ev '$(NOT_WINDOWS)')
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin $$(find src -name '*.py' | grep -Ev '$(NOT_MACOS)')
	$(BIN)/lint-imports

test-windows: .venv/ready
	@sh scripts/install-packages.sh scripts/packages-windows.txt
	$(WHEELS_FOR) x86_64-pc-windows-msvc $(ALL_THERE)
	xvfb-run --auto-servernum --server-args='-screen 0 1280x800x24' sh scripts/test-windows.sh

bench: .venv/ready wayland-packages
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv/peers
	$(BIN)/uv pip install --quiet --python .venv/peers/bin/python --requirement benchmarks/peers.txt
	$(BIN)/python -m benchmarks.report
	npm install --silent --no-audit --no-fund --prefix .venv/peers @playwright/mcp@0.0.86
	$(BIN)/python -m benchmarks.pages
	$(BIN)/python -m benchmarks.guard
	$(BIN)/python -m benchmarks.growth
	$(BIN)/python -m benchmarks.ocr
	$(BIN)/python -m benchmarks.sheets
	$(BIN)/python -m benchmarks.relay
	$(BIN)/python -m benchmarks.fleet

matrix: .venv/ready test-packages
	$(BIN)/python -m tests.matrix.report

truth: .venv/ready test-packages
	$(BIN)/python -m tests.truth.report

tasks: .venv/ready test-packages $(TYPESCRIPT)/node_modules
	$(BIN)/pytest -n 2 -m slow

.PHONY: pictures
pictures: .venv/ready test-packages
	$(BIN)/python -m scripts.pictures

# Newer desktops and apps than Debian 12's. Each target enters another suite's folder, which takes root, and makes an
# `inside-` target there. A `test-` target is short enough for CI, and so installs no real apps.
IN_TRIXIE := sh scripts/in-suite.sh trixie make
IN_FORKY := sh scripts/in-suite.sh forky make
FOR_FORMS := sh scripts/install-packages.sh scripts/packages-demo.txt scripts/packages-forms.txt
FOR_TASKS := $(FOR_FORMS) scripts/packages-suite.txt
WAYLAND_TASKS := -m '' tests/backends/test_conformance.py tests/wayland tests/commands/test_everyday_tasks.py

.PHONY: test-gnome48 test-gnome50 tasks-gnome50 inside-test-gnome inside-tasks-gnome
test-gnome48:
	$(IN_TRIXIE) inside-tasks-gnome

test-gnome50:
	$(IN_FORKY) inside-test-gnome

tasks-gnome50:
	$(IN_FORKY) inside-tasks-gnome

inside-test-gnome: .venv/ready
	@$(FOR_FORMS) scripts/packages-gnome.txt
	$(BIN)/pytest --platform gnome tests/backends/test_conformance.py tests/gnome/test_shell.py -k 'gtk3 or gtk4 or doctor'

inside-tasks-gnome: .venv/ready
	@$(FOR_TASKS) scripts/packages-gnome.txt
	$(BIN)/pytest --platform gnome $(WAYLAND_TASKS) tests/gnome
	@# Nautilus, which shows GNOME's file chooser, does not run as root.
	setpriv --reuid=nobody --regid=nogroup --clear-groups env HOME=/tmp \
		$(BIN)/pytest -p no:cacheprovider --platform gnome -m '' tests/commands/test_portal_choosers.py

.PHONY: test-labwc tasks-labwc inside-test-labwc inside-tasks-labwc
test-labwc tasks-labwc:
	$(IN_FORKY) inside-$@

inside-test-labwc: .venv/ready
	@$(FOR_FORMS) scripts/packages-labwc.txt
	$(BIN)/pytest --platform labwc tests/backends/test_conformance.py tests/wayland/test_labwc.py

inside-tasks-labwc: .venv/ready
	@$(FOR_TASKS) scripts/packages-labwc.txt
	$(BIN)/pytest --platform labwc $(WAYLAND_TASKS)

.PHONY: test-kde tasks-kde matrix-kde inside-test-kde inside-tasks-kde inside-matrix-kde
test-kde tasks-kde matrix-kde:
	$(IN_FORKY) inside-$@

inside-test-kde: .venv/ready
	@$(FOR_FORMS) scripts/packages-kde.txt
	$(BIN)/pytest --platform kde tests/backends/test_conformance.py tests/kde

inside-tasks-kde: .venv/ready
	@$(FOR_TASKS) scripts/packages-kde.txt
	$(BIN)/pytest --platform kde $(WAYLAND_TASKS) tests/relay/test_apps.py tests/kde

inside-matrix-kde: .venv/ready
	@$(FOR_TASKS) scripts/packages-kde.txt
	$(BIN)/python -m tests.matrix.report kde

.PHONY: tasks-new-office inside-tasks-office
tasks-new-office:
	$(IN_FORKY) inside-tasks-office

inside-tasks-office: .venv/ready
	@$(FOR_TASKS)
	$(BIN)/pytest -n 2 -m slow tests/office tests/commands/test_sheets.py -k 'not evince'  # the suite has no Evince

soak: .venv/ready test-packages
	$(BIN)/python -m tests.soak.report

fuzz: .venv/ready
	$(BIN)/uv pip install --quiet --python $(BIN)/python atheris
	$(BIN)/python -m tests.fuzz.hunt

dist: .venv/ready
	rm -rf dist
	$(BIN)/uv build --quiet --python $(BIN)/python
	cd dist && sha256sum *.whl *.tar.gz > SHA256SUMS

.PHONY: test-xorg
test-xorg: .venv/ready test-packages
	@sh scripts/install-packages.sh scripts/packages-xorg.txt
	$(BIN)/pytest --platform xorg tests/backends/test_conformance.py
	$(BIN)/pytest --platform xorg-mutter tests/backends/test_conformance.py

.PHONY: test-wayland tasks-wayland matrix-wayland wayland-packages
test-wayland: .venv/ready wayland-packages
	$(BIN)/pytest --platform sway tests/backends/test_conformance.py tests/relay/test_apps.py
	$(BIN)/pytest --platform gnome tests/backends/test_conformance.py tests/gnome

tasks-wayland: .venv/ready wayland-packages
	$(BIN)/pytest --platform sway -m '' tests/wayland tests/relay/test_apps.py tests/commands/test_everyday_tasks.py
	$(BIN)/pytest --platform gnome -m '' tests/wayland tests/relay/test_apps.py tests/gnome tests/commands/test_everyday_tasks.py

matrix-wayland: .venv/ready wayland-packages
	$(BIN)/python -m tests.matrix.report sway
	$(BIN)/python -m tests.matrix.report gnome

wayland-packages: test-packages
	@sh scripts/install-packages.sh scripts/packages-wayland.txt scripts/packages-gnome.txt

# The macOS back end against a fake of pyobjc, and against the metadata in pyobjc's own wheels. It runs anywhere.
.PHONY: test-macos
test-macos: .venv/pyobjc/ready
	@sh scripts/install-packages.sh scripts/packages-macos.txt
	$(WHEELS_FOR) aarch64-apple-darwin $(ALL_THERE)
	$(WHEELS_FOR) x86_64-apple-darwin $(ALL_THERE)
	$(BIN)/pytest tests/macos

.venv/pyobjc/ready: .venv/ready
	rm -rf .venv/pyobjc
	grep ^pyobjc requirements.txt | $(WHEELS_FOR) aarch64-apple-darwin --target .venv/pyobjc --requirement -
	@touch $@

reference: .venv/ready
	$(BIN)/deskhand help reference > docs/reference/commands.md
	$(BIN)/python scripts/write_stub.py > src/deskhand/fronts/library/methods.pyi

promises: .venv/ready test-packages
	$(BIN)/python -m tests.released.promises

pins: .venv/ready
	$(BIN)/uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 \
		pyproject.toml --all-extras --group dev --output-file requirements.txt

.PHONY: test-packages
test-packages:
	@sh scripts/install-packages.sh scripts/packages-demo.txt scripts/packages-test.txt

# Debian's npm conflicts with other builds of Node.js, so it is installed only where there is none.
$(TYPESCRIPT)/node_modules: $(TYPESCRIPT)/package.json
	@command -v npm >/dev/null || echo npm | sh scripts/install-packages.sh -
	cd $(TYPESCRIPT) && npm install --silent --no-package-lock --no-audit --no-fund --ignore-scripts
	@touch $@

.venv/ready: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || echo python3-venv | sh scripts/install-packages.sh -
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "deskhand needs Python 3.11 or newer: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --requirement requirements.txt --editable .
	@touch $@
