"""An editor whose text is not in the tree, like that of a word processor which draws its own pages."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Atk, Gtk
from report import report

page = Gtk.TextView(left_margin=30, top_margin=30, pixels_below_lines=10, width_request=480, height_request=240)
page.get_accessible().set_role(Atk.Role.DRAWING_AREA)
style = Gtk.CssProvider()
style.load_from_data(b"textview { font: 18px sans-serif }")
page.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
text = page.get_buffer()
text.set_text("The ferry leaves the harbour at noon.\nAnother ferry comes back later.")
text.connect("changed", lambda _: report("text", text.props.text))
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
box.add(Gtk.Label(label="Page 1"))
box.add(page)
window = Gtk.Window(title="Canvas")
window.add(box)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
