// The agent cursors: pictures over all windows, through which clicks pass.
class Overlay {
    constructor() {
        this._actors = new Map();
    }

    put(name, [x, y, width, height], [columns, rows], pixels) {
        const content = St.ImageContent.new_with_preferred_size(width, height);
        // From GNOME 48 it takes a context first.
        const context = content.set_bytes.length > 5 ? [clutterBackend().get_cogl_context()] : [];
        content.set_bytes(...context, new GLib.Bytes(pixels), Cogl.PixelFormat.RGBA_8888, columns, rows, 4 * columns);
        this.remove(name);
        const actor = new Clutter.Actor({name: 'deskhand-cursor', content, x, y, width, height});
        // The host takes it away sooner, unless it has died.
        const timer = GLib.timeout_add(GLib.PRIORITY_LOW, CURSOR_MS, () => this.remove(name) ?? GLib.SOURCE_CONTINUE);
        actor.connect('destroy', () => GLib.source_remove(timer));
        Main.uiGroup.add_child(actor);
        this._actors.set(name, actor);
    }

    remove(name) {
        this._actors.get(name)?.destroy();
        this._actors.delete(name);
    }

    close() {
        [...this._actors.keys()].forEach(name => this.remove(name));
    }
}
