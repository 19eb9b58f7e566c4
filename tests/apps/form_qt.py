"""The test form in Qt. `form_qt5.py` and `form_qt6.py` pick the binding."""

import importlib
import os
import sys

from report import COLOURS, ROWS, TICK, report, tick, title


def run(version, binding="PyQt"):
    core, gui, widgets = (
        importlib.import_module(f"{binding}{version}.Qt{part}") for part in ("Core", "Gui", "Widgets")
    )
    app = widgets.QApplication([sys.argv[0]])
    window = widgets.QMainWindow(windowTitle=title(f"qt{version}"))
    window.setCentralWidget(widgets.QWidget())
    grid = widgets.QGridLayout(window.centralWidget())

    def place(event):
        return [event.pos().x(), event.pos().y()]

    class Pad(widgets.QLabel):
        def mousePressEvent(self, event):
            report("down", place(event))

        def mouseMoveEvent(self, event):
            report("dragged", place(event))

        def mouseReleaseEvent(self, event):
            report("up", place(event))

        def mouseDoubleClickEvent(self, event):
            report("double")

        def contextMenuEvent(self, event):
            context = widgets.QMenu(self)
            context.addAction("Stamp", lambda: report("context"))
            context.exec(event.globalPos())

    def field(row, label, widget):
        caption = widgets.QLabel(label)
        caption.setBuddy(widget)
        grid.addWidget(caption, row, 0)
        grid.addWidget(widget, row, 1)
        return widget

    def press():
        count = int(status.text().split()[1]) + 1
        status.setText(f"Pressed {count}")
        report("pressed", count)

    def ask():
        said = widgets.QMessageBox.question(window, "Question", "Go on?")
        report("answer", said == widgets.QMessageBox.StandardButton.Yes)

    def choose(how):
        if path := how(window, "Choose")[0]:
            report("file", path)

    def fill(row, number):
        items.insertRow(row)
        for column, text in enumerate([f"Item {number}", str(number * 10)]):
            items.setItem(row, column, widgets.QTableWidgetItem(text))

    file = window.menuBar().addMenu("&File")
    file.addAction("&Mark", lambda: report("menu"))
    file.addAction("&Open…", lambda: choose(widgets.QFileDialog.getOpenFileName))
    file.addAction("Save &As…", lambda: choose(widgets.QFileDialog.getSaveFileName))
    file.addMenu("Mo&re").addAction("&Deep", lambda: report("deep"))
    shortcut = (gui if version == 6 else widgets).QShortcut(gui.QKeySequence("Ctrl+K"), window)
    shortcut.activated.connect(lambda: report("shortcut"))

    field(0, "Name:", widgets.QLineEdit()).textChanged.connect(lambda text: report("name", text))
    password = field(1, "Password:", widgets.QLineEdit(echoMode=widgets.QLineEdit.EchoMode.Password))
    password.textChanged.connect(lambda text: report("password", text))
    field(2, "Amount:", widgets.QSpinBox(maximum=100)).valueChanged.connect(lambda value: report("amount", value))
    colour = field(3, "Colour:", widgets.QComboBox())
    colour.addItems(COLOURS)
    colour.currentTextChanged.connect(lambda text: report("colour", text))
    status = widgets.QLabel("Pressed 0")
    grid.addWidget(status, 4, 0)
    grid.addWidget(widgets.QCheckBox("Paid", toggled=lambda on: report("paid", on)), 4, 1)
    buttons = {"Press": press, "Ask": ask, "Insert": lambda: fill(0, 0), "Inert": lambda: report("inert")}
    for row, (label, does) in enumerate(buttons.items()):
        grid.addWidget(widgets.QPushButton(label, clicked=lambda *_, does=does: does()), row, 2)
    pad = Pad(accessibleName="Pad", minimumHeight=80, styleSheet="background: #0066cc")
    pad.setFocusPolicy(core.Qt.FocusPolicy.ClickFocus)
    grid.addWidget(pad, 5, 0, 1, 3)

    items = widgets.QTableWidget(0, 2, accessibleName="Items")
    items.setHorizontalHeaderLabels(["Item", "Price"])
    items.verticalHeader().hide()
    for row in range(ROWS):
        fill(row, row + 1)
    items.currentItemChanged.connect(lambda item, _: report("item", item.text()))
    items.verticalScrollBar().valueChanged.connect(lambda value: report("scrolled", value))
    grid.addWidget(items, 6, 1)
    notes = widgets.QPlainTextEdit(accessibleName="Notes")
    notes.textChanged.connect(lambda: report("notes", notes.toPlainText()))
    grid.addWidget(notes, 6, 2)

    if TICK:
        counter, notice = widgets.QLabel(), widgets.QLabel("Syncing")
        grid.addWidget(counter, 7, 1)
        grid.addWidget(notice, 7, 2)
        core.QTimer(window, timeout=lambda: tick(counter.setText, notice.setVisible)).start(TICK)

    window.resize(640, 520)
    window.show()
    if os.environ.get("REPORT_PLACES"):
        app.processEvents()
        named = {each.text().rstrip(":"): each.buddy() for each in window.findChildren(widgets.QLabel) if each.buddy()}
        named |= {each.text(): each for each in window.findChildren(widgets.QAbstractButton)}
        named |= {"File": window.menuBar(), "Pad": pad, "Items": items}
        corners = {name: each.mapTo(window, core.QPoint()) for name, each in named.items()}
        report(
            "places",
            {name: [at.x(), at.y(), named[name].width(), named[name].height()] for name, at in corners.items()},
        )
    app.exec()
