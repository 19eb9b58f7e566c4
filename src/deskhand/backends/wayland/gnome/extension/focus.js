// Keeps the new windows of an agent's apps from taking the focus. mutter has no rule for that, so the focus is given
// back as a window is shown, before the next key is read.

// The list lapses, since the host that gave it may have been killed.
const UNFOCUSED_MS = 120000;

class FocusGuard {
    constructor() {
        this.keepFrom([]);
        this._current = global.display.focus_window;
        this._previous = null;
        this._hearing = [
            global.display.connect('notify::focus-window', () => this._onFocus(global.display.focus_window)),
            global.display.connect('window-created', (_, window) => {
                const hearing = window.connect('shown', () => {
                    window.disconnect(hearing);
                    this._onShown(window);
                });
            }),
        ];
    }

    close() {
        this.keepFrom([]);
        this._hearing.forEach(each => global.display.disconnect(each));
    }

    keepFrom(pids) {
        this._pids = pids;
        this._until = now() + UNFOCUSED_MS;
    }

    _onFocus(window) {
        if (window && window !== this._current)
            [this._previous, this._current] = [this._current, window];
    }

    _onShown(window) {
        const isAgents = each => now() < this._until && this._pids.includes(each.get_pid());
        if (window.has_focus() && isAgents(window) && windows().includes(this._previous) && !isAgents(this._previous))
            this._previous.activate(global.display.get_current_time_roundtrip());
    }
}
