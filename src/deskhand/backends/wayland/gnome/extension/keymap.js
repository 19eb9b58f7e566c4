// Putting another keymap in the place of the person's. Mutter's call for that changed in 49, and again in 50.
class Keymap {
    constructor() {
        this.isBorrowed = false;
        this._manager = KeyboardManager.getKeyboardManager();
        this._turn = Promise.resolve();
    }

    get group() {
        return this._manager._current?.groupIndex ?? 0;
    }

    borrow(layout) {
        return this._inTurn(() => this._set(layout, '', '', 0));
    }

    restore() {
        return this._inTurn(() => this._restore());
    }

    // Both steps with the person's own layouts, so that what they type meanwhile stays as it is.
    rehearse() {
        return this._inTurn(async () => {
            if (this.isBorrowed)
                return;
            const {layouts, variants, options} = this._manager._currentKeymap;
            try {
                await this._set(layouts, variants, options, this.group);
            } finally {
                await this._restore();
            }
        });
    }

    // Mutter cancels a change that is under way when it is given another.
    _inTurn(work) {
        const done = this._turn.then(work);
        this._turn = done.catch(() => {});
        return done;
    }

    async _set(layouts, variants, options, group) {
        const backend = global.backend, model = this._manager._xkbModel;
        this.isBorrowed = true;
        // The shell has made the _async calls return promises.
        if (Meta.KeymapDescription) {
            // The top bar shows the short name.
            const keymap = Meta.KeymapDescription.new_from_rules(model, layouts, variants, options, ['deskhand'], ['…']);
            await backend.set_keymap_async(keymap, group, null);
        } else if (backend.set_keymap_async) {
            await backend.set_keymap_async(layouts, variants, options, model, null);
            await backend.set_keymap_layout_group_async(group, null);
        } else {
            backend.set_keymap(layouts, variants, options, ...model === undefined ? [] : [model]);
            backend.lock_layout_group(group);
        }
    }

    async _restore() {
        if (!this.isBorrowed)
            return;
        this.isBorrowed = false;
        const changed = signal(global.backend, 'keymap-changed', KEYMAP_MS);
        this._manager._currentKeymap = null;  // or it would take its own for being in place
        this._manager.reapply();
        await changed;
    }
}
