"""panel.py [SIZES]   A GTK 3 window with a control for each verb. SIZES is JSON, and replaces some of those below.

It prints a line at each effect, and answers each line on stdin with its state as JSON. At the line "copy" it first
puts the field's text on the clipboard.
"""

import json
import os
import sys

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, GLib, Gtk

sizes = {"buttons": 24, "options": 0, "lines": 0, "width": 500, "height": 600}
sizes.update(json.loads(sys.argv[1] if sys.argv[1:] else "{}"))
state = {"pid": os.getpid(), "count": 0, "keys": 0, "drops": 0, "hovered": ""}
clipboard = Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD)


def report(*_):
    print("effect", flush=True)


def note(key, value, label):
    state[key] = value
    label.set_text(f"{key.capitalize()} {value}")
    report()


def row(*widgets):
    box = Gtk.Box(homogeneous=True)
    for widget in widgets:
        box.add(widget)
    return box


def named(widget, name):
    widget.get_accessible().set_name(name)
    return widget


def let_go(_widget, event):
    place = tray.translate_coordinates(card, 0, 0)
    if 0 <= event.x - place[0] < tray.get_allocated_width() and 0 <= event.y < tray.get_allocated_height():
        note("drops", state["drops"] + 1, drops)


def answer(*_):
    if sys.stdin.readline() == "copy\n":
        clipboard.set_text(name.get_text(), -1)
    controls = {"name": name.get_text(), "gift": gift.get_active(), "copies": copies.get_value_as_int()}
    controls["options"] = [option.get_active() for option in options]
    view = {"scroll": scrolled.get_vadjustment().get_value(), "width": window.get_size().width}
    print(json.dumps({**state, **controls, **view, "clipboard": clipboard.wait_for_text()}), flush=True)
    return True


count, keys, hovered, drops = (Gtk.Label(label=text) for text in ("Count 0", "Keys 0", "Ready", "Drops 0"))
add = Gtk.Button(label="Add one")
add.connect("clicked", lambda _: note("count", state["count"] + 1, count))
name = named(Gtk.Entry(text="Ada Lovelace"), "Name")
name.connect("changed", report)
name.connect("key-press-event", lambda _, event: event.keyval == Gdk.KEY_F2 and note("keys", state["keys"] + 1, keys))
gift = Gtk.CheckButton(label="Gift")
gift.connect("toggled", report)
options = [Gtk.CheckButton(label=f"Option {number}") for number in range(sizes["options"])]
for option in options:
    option.connect("toggled", report)
copies = named(Gtk.SpinButton.new_with_range(0, 1000, 1), "Copies")
copies.connect("value-changed", report)
tips = [Gtk.Button(label=text) for text in ("North", "South")]
for tip in tips:
    tip.connect("enter-notify-event", lambda tip, _: note("hovered", tip.get_label(), hovered))
card, tray = Gtk.EventBox(child=Gtk.Label(label="Card", height_request=40)), Gtk.Label(label="Tray")
card.connect("button-release-event", let_go)

keypad = Gtk.Grid()
across = sizes["width"] // 100
for key in range(sizes["buttons"]):
    keypad.attach(Gtk.Button(label=f"Key {key}"), key % across, key // across, 1, 1)
store = Gtk.ListStore(str)
for line in range(sizes["lines"]):
    store.append([f"Line {line}"])
lines = named(Gtk.TreeView(model=store, headers_visible=False), "Lines")
lines.append_column(Gtk.TreeViewColumn("Line", Gtk.CellRendererText(), text=0))
scrolled = Gtk.ScrolledWindow(child=lines, vexpand=True, min_content_height=200)
scrolled.get_vadjustment().connect("value-changed", report)

column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
rows = [row(name, gift, copies), row(add, count, keys), row(*tips, hovered), row(card, tray, drops)]
for part in (*rows, *options, keypad, scrolled):
    column.add(part)
window = Gtk.Window(title="Panel", default_width=sizes["width"], default_height=sizes["height"], child=column)
window.connect("configure-event", report)
window.show_all()
GLib.io_add_watch(sys.stdin, GLib.PRIORITY_DEFAULT, GLib.IO_IN, answer)
GLib.MainLoop().run()
