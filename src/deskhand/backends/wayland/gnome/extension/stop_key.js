// Whether the stop key is down. It is watched only while a host asks, and nothing is kept of any other key.
//
// A shortcut would take the key from the person's apps, and the stage never hears of a key that goes to a window. But
// mutter resets its idle clock at each event, and calls those who wait for that while the event is still the current one.
class StopKey {
    constructor() {
        this._monitor = global.backend.get_core_idle_monitor();
        this._watch = 0;
        // By keysym, when a host last asked. By keycode, the keysym of each of those keys that is down.
        this._asked = new Map();
        this._down = new Map();
    }

    isDown(symbol) {
        this._asked.set(symbol, now());
        this._watch ||= this._listen();
        return [...this._down.values()].includes(symbol);
    }

    close() {
        if (this._watch)
            this._monitor.remove_watch(this._watch);
    }

    _listen() {
        return this._monitor.add_user_active_watch(() => {
            this._asked.forEach((when, symbol) => now() - when > STOP_KEY_MS && this._asked.delete(symbol));
            this._watch = this._asked.size && this._listen();
            if (this._watch)
                this.note();
            else
                this._down.clear();
        });
    }

    // A key for a text field goes to IBus before it resets that clock. It is noted then, since IBus may keep it.
    note() {
        const event = Clutter.get_current_event();
        if (!event || event.get_flags() & Clutter.EventFlags.FLAG_INPUT_METHOD)
            return;
        if (event.type() === Clutter.EventType.KEY_RELEASE)
            this._down.delete(event.get_key_code());
        else if (event.type() === Clutter.EventType.KEY_PRESS && this._asked.has(event.get_key_symbol()))
            this._down.set(event.get_key_code(), event.get_key_symbol());
    }
}
