// GNOME 43 and 44 load an extension as a script.
const {Clutter, Cogl, Gio, GLib, GObject, IBus, Meta, Shell, St} = imports.gi;
const Main = imports.ui.main;
const KeyboardManager = imports.misc.keyboardManager;

function init() {
    return new Deskhand();
}
