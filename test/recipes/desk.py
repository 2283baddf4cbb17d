"""A GTK 3 app for recipes. Usage: desk.py LOG [HALT PID]. It kills PID while it handles input number HALT.

SIGUSR1 takes its Add button away, or puts it back.
"""

import os
import signal
import sys

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, GLib, Gtk

path, halt, victim = (sys.argv[1:] + [0, 0])[:3]
inputs = 0
count = 0


def write(line):
    with open(path, "a", encoding="utf-8") as file:
        file.write(line + "\n")


def log(line):
    global inputs
    inputs += 1
    write(line)
    if inputs == int(halt):
        os.kill(int(victim), signal.SIGKILL)


def put(widget, name=None, handler=None):
    if name:
        widget.get_accessible().set_name(name)
    if handler:
        widget.connect("clicked", lambda _: handler())
    box.add(widget)
    widget.show()
    return widget


def add():
    log(f"add {name.get_text()} {urgent.get_active()}")
    put(Gtk.Label(label=name.get_text()))


def tally():
    global count
    count += 1
    log("count")
    status.set_label(f"Count {count}")


def released(_, event):
    far = abs(event.x - board.pressed) > 20
    log(f"stroke {event.x - board.pressed:.0f}" if far else f"dot {bool(event.state & Gdk.ModifierType.SHIFT_MASK)}")


window = Gtk.Window(title="Desk")
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
board = put(Gtk.DrawingArea(width_request=300, height_request=100))
board.add_events(Gdk.EventMask.BUTTON_PRESS_MASK | Gdk.EventMask.BUTTON_RELEASE_MASK)
board.connect("button-press-event", lambda _, event: setattr(board, "pressed", event.x))
board.connect("button-release-event", released)
counter = put(Gtk.Button(label="Count", height_request=40), handler=tally)
status = put(Gtk.Label(label="Ready"))
name = put(Gtk.Entry(), "Name")
name.connect("changed", lambda _: log(f"name {name.get_text()}"))
urgent = put(Gtk.CheckButton(label="Urgent"), handler=lambda: log("urgent"))
adder = put(Gtk.Button(label="Add"), handler=add)
put(Gtk.Button(label="Add all"), handler=lambda: log("add all"))
GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGUSR1, lambda: adder.set_visible(not adder.get_visible()) or True)
window.add(box)
window.connect("map-event", lambda *_: write("ready"))
window.show_all()
Gtk.main()
