"""Scenes in a dialog of LibreOffice, built over UNO as an extension would. The further arguments start LibreOffice."""

import os
import sched
import subprocess
import sys
import threading
import time

import uno
import unohelper
from com.sun.star.awt import Key, XActionListener, XCallback, XItemListener, XKeyHandler, XMouseListener, XTextListener
from com.sun.star.connection import NoConnectException
from live import Player

KEYS = {Key.F2: "F2", Key.F4: "F4"}
timers = sched.scheduler()


def connect():
    address = f"pipe,name=live{os.getpid()};urp;"
    subprocess.Popen([*sys.argv[3:], "--nodefault", "--nologo", f"--accept={address}"])
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    for _ in range(450):
        try:
            return resolver.resolve(f"uno:{address}StarOffice.ServiceManager")
        except NoConnectException:
            time.sleep(0.2)
    sys.exit("LibreOffice did not start")


def soon(callback, *arguments):
    """LibreOffice may hold its lock while it calls a listener, so the work is left to the main thread."""
    timers.enter(0, 0, callback, arguments)


class OnMainThread(unohelper.Base, XCallback):
    """Runs a function on LibreOffice's main thread. Making or closing a window from another sometimes hangs."""

    def __init__(self, function):
        self.function, self.done = function, threading.Event()

    def notify(self, _):
        self.function()
        self.done.set()

    def run(self):
        office.createInstance("com.sun.star.awt.AsyncCallback").addCallback(self, None)
        self.done.wait()


class Listener(unohelper.Base, XActionListener, XItemListener, XTextListener, XMouseListener, XKeyHandler):
    def __init__(self, id=None):
        self.id = id

    def actionPerformed(self, _):
        soon(player.hit, self.id)

    def itemStateChanged(self, event):
        soon(player.hit, self.id, bool(event.Selected))

    def textChanged(self, event):
        soon(player.hit, self.id, event.Source.getText())

    def mouseEntered(self, _):
        soon(player.hover, self.id, True)

    def mouseExited(self, _):
        soon(player.hover, self.id, False)

    def keyPressed(self, event):
        if event.KeyCode in KEYS:
            soon(player.hit, KEYS[event.KeyCode])
        return event.KeyCode in KEYS

    def keyReleased(self, _):
        return False

    def disposing(self, _):
        pass

    mousePressed = mouseReleased = disposing


class OfficePlayer(Player):
    def after(self, seconds, callback):
        timers.enter(seconds, 0, callback)

    def open(self, scene):
        self.dialog = office.createInstance("com.sun.star.awt.UnoControlDialog")
        self.model = office.createInstance("com.sun.star.awt.UnoControlDialogModel")
        self.model.Title, self.model.Width, self.model.Height = scene["title"], 410, 280
        self.dialog.setModel(self.model)
        for number, column in enumerate(scene["columns"]):
            self.x, self.y = 4 + 102 * number, 4
            for spec in column:
                self.make(*spec)
        OnMainThread(self.show).run()

    def show(self):
        self.dialog.createPeer(toolkit, None)
        self.dialog.setVisible(True)

    def close(self):
        OnMainThread(self.dialog.dispose).run()

    def place(self, service, id, height=14, **properties):
        model = self.model.createInstance(f"com.sun.star.awt.UnoControl{service}Model")
        for name, value in dict(properties, PositionX=self.x, PositionY=self.y, Width=96, Height=height).items():
            setattr(model, name, value)
        self.model.insertByName(id, model)
        self.y += height + 2
        return self.dialog.getControl(id)

    def make(self, kind, id, content):
        if kind == "button":
            button = self.place("Button", id, Label=content)
            button.addActionListener(Listener(id))
            button.addMouseListener(Listener(id))
        elif kind == "checkbox":
            self.place("CheckBox", id, Label=content).addItemListener(Listener(id))
        elif kind == "field":
            self.place("FixedText", f"{id} caption", Label=content)
            self.place("Edit", id).addTextListener(Listener(id))
        elif kind == "label":
            self.place("FixedText", id, Label=content)
        elif kind == "log":
            self.place("FixedText", id, 54, MultiLine=True)
        else:
            self.place("ListBox", id, 54)
            for _, _, text in content:
                self.add(id, text)

    def text(self, id, text):
        self.model.getByName(id).Label = text

    def write(self, id, text):
        model = self.model.getByName(id)
        model.Label = "\n".join([*model.Label.splitlines()[-4:], text])

    def add(self, id, text):
        model = self.model.getByName(id)
        model.insertItemText(model.ItemCount, text)

    def remove(self, id, _):
        self.model.getByName(id).removeItem(0)

    def rotate(self, id, _):
        first = self.model.getByName(id).getItemText(0)
        self.remove(id, "")
        self.add(id, first)

    def uncheck(self, id, _):
        self.model.getByName(id).State = 0


office = connect()
toolkit = office.createInstance("com.sun.star.awt.Toolkit")
toolkit.addKeyHandler(Listener())
player = OfficePlayer()
while True:
    timers.run(blocking=False)
    time.sleep(0.005)
