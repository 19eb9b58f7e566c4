// Keeps an agent's apps from taking the focus. mutter has no rule for that, so the focus is given back as a new window
// is shown or an X window takes it, before the next key is read.

// The list lapses, since the host that gave it may have been killed.
const UNFOCUSED_MS = 120000;
const FOCUS_BY_CLICK = 0;

class FocusGuard {
    constructor() {
        this._current = global.display.focus_window;
        this._previous = null;
        // The id of the focused window, if the person's key or click made it so.
        this.chosen = null;
        // How often an agent's app has had the keyboard for an instant.
        this.blinks = 0;
        // By X window, the handler of its getting the focus.
        this._watched = new Map();
        this.keepFrom([]);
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
        this._watched.forEach((hearing, window) => window.disconnect(hearing));
        this._watched.clear();
        windows().forEach(window => this._watch(window));
    }

    _isAgents(window) {
        return now() < this._until && this._pids.includes(window.get_pid());
    }

    _watch(window) {
        if (this._isAgents(window) && window.get_client_type() === Meta.WindowClientType.X11 && !this._watched.has(window))
            this._watched.set(window, window.connect('focus', () => this._onXFocus(window)));
    }

    // An X app can set X's focus itself, as Tk does when a list closes, and mutter follows. The person's own switch is
    // a key or a click, or raises the window, or is the pointer's coming where the focus follows that.
    _onXFocus(window) {
        const kept = this._current;
        if (!this._isAgents(window) || Clutter.get_current_event() || !windows().includes(kept) || this._isAgents(kept))
            return;
        const [x, y] = global.get_pointer(), frame = window.get_frame_rect();
        const isPointedAt = x >= frame.x && x < frame.x + frame.width && y >= frame.y && y < frame.y + frame.height;
        const followsPointer = Meta.prefs_get_focus_mode() !== FOCUS_BY_CLICK && isPointedAt;
        const isRaised = global.display.sort_windows_by_stacking([kept, window])[1] === window;
        const shows = kept.showing_on_its_workspace() && kept.located_on_workspace(global.workspace_manager.get_active_workspace());
        if (!shows || isRaised || kept.is_above() || followsPointer)
            return;
        const keep = () => kept.focus(global.display.get_current_time_roundtrip());
        keep();
        // Older mutter has not moved the keyboard yet. One with this signal has, and leaves X's focus with the app
        // until it is asked again.
        if (GObject.signal_lookup('focus-window', Meta.Display.$gtype)) {
            this.blinks++;
            sleep(0).then(() => kept.has_focus() && keep()).catch(logError);
        }
    }

    _onFocus(window) {
        if (window && window !== this._current) {
            [this._previous, this._current] = [this._current, window];
            this.chosen = Clutter.get_current_event() ? window.get_id() : null;
        }
    }

    _onShown(window) {
        const previous = this._previous;
        if (window.has_focus() && this._isAgents(window) && windows().includes(previous) && !this._isAgents(previous)) {
            previous.activate(global.display.get_current_time_roundtrip());
            this.blinks++;
        }
        this._watch(window);
    }
}
