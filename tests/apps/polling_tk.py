"""Like a game, it looks 60 times a second at what is down, and counts what it had not seen down before."""

import tkinter

from report import report

root = tkinter.Tk()
root.title("Polling")
root.geometry("300x200")
down, seen = set(), set()
root.bind("<ButtonPress>", lambda event: down.add("button"))
root.bind("<ButtonRelease>", lambda event: down.discard("button"))
root.bind("<KeyPress>", lambda event: down.add(event.keysym))
root.bind("<KeyRelease>", lambda event: down.discard(event.keysym))


def frame():
    global seen
    for name in down - seen:
        report("seen", name)
    seen = set(down)
    root.after(16, frame)


frame()
root.mainloop()
