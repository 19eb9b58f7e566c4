// Tells deskhand what GNOME tells no Wayland client. It sends no input: that goes through the portal.

// The number is that of this interface, which an installed copy keeps until `deskhand setup` replaces it.
const NAME = 'org.deskhand.Shell1';
const INTERFACE = `<node><interface name="${NAME}"><method name="Call">
    <arg type="s" direction="in"/><arg type="s" direction="in"/><arg type="ay" direction="in"/>
    <arg type="s" direction="out"/><arg type="ay" direction="out"/>
</method></interface></node>`;
const DAEMON = ['org.freedesktop.DBus', '/org/freedesktop/DBus', 'org.freedesktop.DBus'];
const HOST_LOCK = /\/screen-[0-9a-f]{8}\.alive( \(deleted\))?$/;
const AWAKE_SECONDS = 60;
const QUIET_MS = 40;
const ANIMATION_MS = 3000;
const KEY_ARRIVAL_MS = 100;
const RELEASE_MS = 400;
const KEYMAP_MS = 2000;
const PAINT_MS = 1000;
const CURSOR_MS = 4000;
const STOP_KEY_MS = 10000;

const Type = Meta.WindowType;
const KINDS = new Map([
    ...[Type.NORMAL, Type.UTILITY, Type.TOOLBAR].map(type => [type, 'normal']),
    ...[Type.DIALOG, Type.MODAL_DIALOG].map(type => [type, 'dialog']),
    ...[Type.MENU, Type.DROPDOWN_MENU, Type.POPUP_MENU, Type.COMBO, Type.OVERRIDE_OTHER].map(type => [type, 'popup']),
    ...[Type.DESKTOP, Type.DOCK, Type.SPLASHSCREEN].map(type => [type, 'shell']),
]);

const box = rect => [rect.x, rect.y, rect.width, rect.height].map(Math.round);
const now = () => GLib.get_monotonic_time() / 1000;
const sleep = ms => new Promise(resolve => GLib.timeout_add(GLib.PRIORITY_LOW, ms, () => resolve()));
const windows = () => global.get_window_actors().filter(actor => !actor.is_destroyed()).map(actor => actor.meta_window);
const clutterBackend = () => global.stage.get_context?.().get_backend() ?? Clutter.get_default_backend();

// Waits for an object's next signal of a name, or until the time is up.
async function signal(object, name, ms) {
    let hearing, timer;
    await new Promise(resolve => {
        hearing = object.connect(name, () => resolve());
        timer = GLib.timeout_add(GLib.PRIORITY_DEFAULT, ms, () => resolve() ?? GLib.SOURCE_CONTINUE);
    });
    object.disconnect(hearing);
    GLib.source_remove(timer);
}

async function png(actor) {
    const texture = actor.paint_to_content(null).get_texture();
    const stream = Gio.MemoryOutputStream.new_resizable();
    const done = await new Promise(resolve => Shell.Screenshot.composite_to_stream(
        texture, 0, 0, -1, -1, 1, null, 0, 0, 1, stream, (_, result) => resolve(result)));
    Shell.Screenshot.composite_to_stream_finish(done);
    stream.close(null);
    return stream.steal_as_bytes();
}

function find(id) {
    const found = windows().find(window => window.get_id() === id);
    if (!found)
        throw new Error('no such window');
    return found;
}

function animating() {
    const eased = actor => ['opacity', 'scale-x', 'x', 'translation-x'].some(name => actor.get_transition(name));
    return Main.wm._switchInProgress || Main.overview.animationInProgress || global.window_group.get_children().some(eased);
}

function describe(window) {
    const frame = window.get_frame_rect();
    const x11 = window.get_client_type() === Meta.WindowClientType.X11;
    return {
        id: window.get_id(),
        kind: KINDS.get(window.get_window_type()),
        title: window.get_title() ?? '',
        names: [window.get_wm_class(), window.get_wm_class_instance(), window.get_gtk_application_id()],
        pid: window.get_pid(),
        frame: box(frame),
        client: box(x11 && window.decorated ? window.frame_rect_to_client_rect(frame) : frame),
        surface: box(window.get_buffer_rect()),
        x11: x11 ? parseInt(window.get_description(), 16) || null : null,
        owner: window.get_transient_for()?.get_id() ?? null,
        focused: window.has_focus(),
        modal: window.get_window_type() === Type.MODAL_DIALOG || window.is_attached_dialog(),
        minimized: window.minimized,
        maximized: window.maximized_horizontally && window.maximized_vertically,
        space: window.is_on_all_workspaces() ? null : window.get_workspace()?.index() ?? null,
    };
}

// Counts the keys that the shell has sent to IBus and not yet got back, and keeps nothing else of them. GNOME Shell
// has no signal for that, so this wraps the call that misc/inputMethod.js makes for each key.
class IBusKeys {
    constructor(onKey) {
        this._presses = this._pending = this._quietUntil = 0;
        this._waiting = new Set();
        const keys = this, original = this._original = IBus.InputContext.prototype.process_key_event_async;
        IBus.InputContext.prototype.process_key_event_async = function (...args) {
            const [symbol, , state, , , callback] = args;
            if (!callback)
                return original.apply(this, args);
            onKey();
            if (keys._isUnmeantRepeat())
                return undefined;
            original.call(this, ...args.slice(0, 5), (...result) => {
                keys._pending--;
                callback(...result);
                keys._waiting.forEach(check => check());
            });
            const modifier = symbol >= Clutter.KEY_Shift_L && symbol <= Clutter.KEY_Hyper_R ||
                symbol === Clutter.KEY_ISO_Level3_Shift;
            keys._presses += !modifier && !(state & IBus.ModifierType.RELEASE_MASK);
            keys._pending++;
            return undefined;
        };
    }

    close() {
        IBus.InputContext.prototype.process_key_event_async = this._original;
    }

    // A host keeps a key down until IBus has given it back. From GNOME 50 it is mutter that repeats a key, and no longer
    // the app, so a slow IBus would have it typed many times.
    _isUnmeantRepeat() {
        const repeats = Clutter.get_current_event()?.get_flags() & Clutter.EventFlags.FLAG_REPEATED;
        return repeats && (this._waiting.size || now() < this._quietUntil);
    }

    async _until(holds, ms) {
        if (holds() || !ms)
            return holds();
        let check, timer;
        await new Promise(resolve => {
            this._waiting.add(check = () => holds() && resolve());
            timer = GLib.timeout_add(GLib.PRIORITY_DEFAULT, ms, () => resolve() ?? GLib.SOURCE_CONTINUE);
        });
        GLib.source_remove(timer);
        this._waiting.delete(check);
        this._quietUntil = now() + RELEASE_MS;
        return holds();
    }

    // Whether IBus has given every key back. The presses sent since the last call may still be in mutter's input
    // thread, so they are awaited first, but briefly: one that is a shortcut of the shell's never gets to IBus.
    async returned(presses, ms) {
        const bypassed = () => !Main.inputMethod.currentFocus || !Main.inputMethod._context;
        await this._until(() => this._presses >= presses || bypassed(), KEY_ARRIVAL_MS);
        const returned = await this._until(() => !this._pending, ms);
        this._presses = 0;
        return returned;
    }
}

// Any program on the bus can call the extension, so each call must show that it comes from a host. It brings a key
// from a file that only the user can read and that no sandbox is given. And its process has a host's lock file open.
class Gate {
    constructor(bus) {
        this._bus = bus;
        this._key = `${GLib.uuid_string_random()}${GLib.uuid_string_random()}`;
        this._lastHost = null;
        // Named after the bus, since one user may have two sessions.
        const [id] = bus.call_sync(...DAEMON, 'GetId', null, null, Gio.DBusCallFlags.NONE, -1, null).deepUnpack();
        this._file = Gio.File.new_for_path(`${GLib.get_user_runtime_dir()}/deskhand-shell-${id}.key`);
        const flags = Gio.FileCreateFlags.PRIVATE | Gio.FileCreateFlags.REPLACE_DESTINATION;
        this._file.replace_contents(new TextEncoder().encode(this._key), null, false, flags, null);
    }

    close() {
        GLib.unlink(this._file.get_path());
    }

    admit(sender, key, method) {
        // `doctor` is no host, and learns only what fails.
        if (key === this._key && method === 'rehearse')
            return;
        // The bus never gives a connection's name to another.
        if (key !== this._key || sender !== this._lastHost && !this._isHost(sender))
            throw new Error("only deskhand's host may call this");
        this._lastHost = sender;
    }

    // Synchronous, so that a host's first calls keep their order. It is the bus that answers, and not the caller.
    _isHost(sender) {
        const [pid] = this._bus.call_sync(...DAEMON, 'GetConnectionUnixProcessID', new GLib.Variant('(s)', [sender]),
            null, Gio.DBusCallFlags.NONE, -1, null).deepUnpack();
        const open = Gio.File.new_for_path(`/proc/${pid}/fd`).enumerate_children(
            'standard::name,standard::symlink-target', Gio.FileQueryInfoFlags.NOFOLLOW_SYMLINKS, null);
        try {
            for (let each; (each = open.next_file(null));) {
                if (HOST_LOCK.test(each.get_attribute_byte_string('standard::symlink-target') ?? ''))
                    return true;
            }
            return false;
        } finally {
            open.close(null);
        }
    }
}

// Each public method takes its arguments as one object, and may give bytes beside its answer.
class Service {
    constructor(bus) {
        this._gate = new Gate(bus);
        this._awake = new Map();
        this._shared = new Set();
        this._keymap = new Keymap();
        this._stopKey = new StopKey();
        this._ibus = new IBusKeys(() => this._stopKey.note());
        this._overlay = new Overlay();
        this._focus = new FocusGuard();
        this._copies = 0;
        this._copying = global.display.get_selection().connect('owner-changed', (_, type) => {
            this._copies += type === Meta.SelectionType.SELECTION_CLIPBOARD;
        });
        this._access = global.backend.get_remote_access_controller();
        this._hearing = this._access.connect('new-handle', (_, handle) => {
            this._shared.add(handle);
            handle.connect('stopped', () => {
                this._shared.delete(handle);
                if (!this._shared.size)
                    this._keymap.restore().catch(logError);
            });
        });
    }

    _close() {
        this._gate.close();
        this._ibus.close();
        this._access.disconnect(this._hearing);
        global.display.get_selection().disconnect(this._copying);
        this._keymap.restore().catch(logError);
        this._stopKey.close();
        this._overlay.close();
        this._focus.close();
        [...this._awake.values()].forEach(({clone}) => clone.destroy());
    }

    _requireSharing() {
        if (!this._shared.size)
            throw new Error('the person is not sharing the screen');
    }

    state() {
        const manager = global.workspace_manager;
        const banner = Main.messageTray.visible ? Main.messageTray.get_first_child() : null;
        const extents = banner?.get_transformed_extents();
        return {
            windows: windows().reverse().filter(window => KINDS.has(window.get_window_type())).map(describe),
            // The overview, or a dialog or menu of the shell's own, takes all input.
            grabbed: Main.modalCount > 0 ? box(global.stage) : null,
            banner: extents ? box({x: extents.get_x(), y: extents.get_y(),
                width: extents.get_width(), height: extents.get_height()}) : null,
            chosen: this._focus.chosen,
            blinks: this._focus.blinks,
            pointer: global.get_pointer().slice(0, 2),
            spaces: Array.from({length: manager.n_workspaces}, (_, index) => Meta.prefs_get_workspace_name(index)),
            space: manager.get_active_workspace_index(),
        };
    }

    // While a window flies in or out, or the workspace slides, it is drawn and clicked elsewhere than its bounds say.
    async still() {
        const limit = now() + ANIMATION_MS;
        while (animating() && now() < limit)
            await sleep(QUIET_MS / 2);
    }

    // The top bar, a dock and the keyboard on the screen are no windows, and lie over them.
    async intercepts({x, y}) {
        await this.still();
        const actor = global.stage.get_actor_at_pos(Clutter.PickMode.REACTIVE, x, y);
        const holds = group => Boolean(actor) && group.contains(actor);
        return holds(Main.uiGroup) && !holds(global.window_group) && !holds(global.top_window_group);
    }

    activate({id}) {
        Main.activateWindow(find(id), global.display.get_current_time_roundtrip());
    }

    keepUnfocused({pids}) {
        this._focus.keepFrom(pids);
    }

    place({id, frame}) {
        find(id).move_resize_frame(true, ...frame);
    }

    arrange({id, how}) {
        const window = find(id);
        // From GNOME 49 the directions have a call of their own.
        const ways = window.set_maximize_flags ? [] : [Meta.MaximizeFlags.BOTH];
        const wasMinimized = window.minimized;
        if (how === 'close')
            window.delete(global.display.get_current_time_roundtrip());
        else if (how === 'minimize')
            window.minimize();
        else
            window.unminimize();
        if (how === 'maximize')
            window.maximize(...ways);
        else if (how === 'restore' && !wasMinimized)
            window.unmaximize(...ways);
    }

    // GNOME stops asking a covered window for frames, and the app then neither lays out nor draws. A clone that
    // cannot be seen counts as showing it. Gives the milliseconds since the window drew, or since it was woken.
    wake({id}) {
        const actor = find(id).get_compositor_private();
        if (!this._awake.has(id)) {
            const clone = new Clutter.Clone({source: actor, opacity: 0, width: 1, height: 1});
            const entry = {clone, drawn: now()};
            const hearing = [
                actor.connect('damaged', () => (entry.drawn = now())),
                actor.connect('destroy', () => clone.destroy()),
            ];
            const timer = GLib.timeout_add_seconds(GLib.PRIORITY_LOW, AWAKE_SECONDS / 4, () => {
                if (now() - entry.used > AWAKE_SECONDS * 1000)
                    clone.destroy();
                return GLib.SOURCE_CONTINUE;
            });
            clone.connect('destroy', () => {
                hearing.forEach(each => actor.disconnect(each));
                GLib.source_remove(timer);
                this._awake.delete(id);
            });
            Main.uiGroup.add_child(clone);
            this._awake.set(id, entry);
        }
        const entry = this._awake.get(id);
        entry.used = now();
        return now() - entry.drawn;
    }

    async picture({id}) {
        this._requireSharing();
        const actor = find(id).get_compositor_private();
        return {area: box(actor), bytes: await png(actor)};
    }

    async keyboard({presses = 0, timeout = 0}) {
        return {
            stalled: !await this._ibus.returned(presses, timeout),
            group: this._keymap.group,
            caps: this._caps(),
        };
    }

    _caps() {
        return clutterBackend().get_default_seat().get_keymap().get_caps_lock_state();
    }

    // Keys that are still on their way must be read by the keymap that they were sent for.
    async _keysHaveLanded() {
        const limit = now() + 1000;
        do
            await sleep(QUIET_MS / 2);
        while (global.backend.get_core_idle_monitor().get_idletime() < QUIET_MS && now() < limit);
    }

    async borrowKeymap({layout}) {
        await this._keysHaveLanded();
        this._requireSharing();
        await this._keymap.borrow(layout);
    }

    async returnKeymap() {
        await this._keysHaveLanded();
        await this._keymap.restore();
    }

    isDown({symbol}) {
        return this._stopKey.isDown(symbol);
    }

    put({name, area, size}, bytes) {
        this._overlay.put(name, area, size, bytes);
    }

    // Once this returns, a picture of the screen no longer has it.
    async remove({name}) {
        this._overlay.remove(name);
        global.stage.queue_redraw();
        await signal(global.stage, 'after-paint', PAINT_MS);
    }

    copies() {
        return this._copies;
    }

    formats() {
        return St.Clipboard.get_default().get_mimetypes(St.ClipboardType.CLIPBOARD);
    }

    paste({format}) {
        this._requireSharing();
        return new Promise(resolve => St.Clipboard.get_default().get_content(
            St.ClipboardType.CLIPBOARD, format, (_, bytes) => resolve({bytes: new GLib.Bytes(bytes?.toArray() ?? [])})));
    }

    copy({format}, bytes) {
        this._requireSharing();
        St.Clipboard.get_default().set_content(St.ClipboardType.CLIPBOARD, format, new GLib.Bytes(bytes));
    }

    // Tries each part in a way that changes nothing, since any release of GNOME may break one. Gives the errors.
    async rehearse() {
        const actor = global.get_window_actors().find(each => each.visible && each.width > 1 && !each.is_destroyed());
        const parts = {
            'listing windows': () => [this.state(), animating()],
            'arranging windows': () => {
                const calls = ['move_resize_frame', 'delete', 'minimize', 'unminimize', 'maximize', 'unmaximize'];
                const gone = calls.find(name => !Meta.Window.prototype[name]);
                if (gone)
                    throw new Error(`Meta.Window has no ${gone}`);
            },
            'placing clicks': () => this.intercepts({x: 0, y: 0}),
            "windows' pictures": () => actor && png(actor),
            'typing characters that the layout lacks': async () => {
                await this._keymap.rehearse();
                this._caps();
            },
            'the clipboard': () => this.formats(),
            'the stop key': () => this.isDown({symbol: Clutter.KEY_VoidSymbol}),
            'the agent cursor': () => {
                this._overlay.put('', [0, 0, 1, 1], [1, 1], new Uint8Array(4));
                this._overlay.remove('');
            },
        };
        const errors = {};
        for (const [name, attempt] of Object.entries(parts)) {
            try {
                await attempt();
            } catch (error) {
                errors[name] = error.message;
            }
        }
        return errors;
    }

    async CallAsync([method, json, given], invocation) {
        try {
            const {key, ...args} = JSON.parse(json);
            this._gate.admit(invocation.get_sender(), key, method);
            if (!/^[a-z]/.test(method))
                throw new Error('no such method');
            const answer = await this[method](args, given) ?? null;
            const bytes = GLib.Variant.new_from_bytes(new GLib.VariantType('ay'), answer?.bytes ?? new GLib.Bytes([]), true);
            delete answer?.bytes;
            invocation.return_value(GLib.Variant.new_tuple([GLib.Variant.new_string(JSON.stringify(answer)), bytes]));
        } catch (error) {
            invocation.return_dbus_error(`${NAME}.Failed`, error.message);
        }
    }
}

class Deskhand {
    enable() {
        // A connection of its own, since a sandboxed app that may talk to the shell reaches all that is on the shell's.
        const flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION;
        const address = Gio.dbus_address_get_for_bus_sync(Gio.BusType.SESSION, null);
        this._bus = Gio.DBusConnection.new_for_address_sync(address, flags, null, null);
        this._service = new Service(this._bus);
        this._object = Gio.DBusExportedObject.wrapJSObject(INTERFACE, this._service);
        this._object.export(this._bus, '/org/deskhand/Shell');
        this._name = Gio.bus_own_name_on_connection(this._bus, NAME, Gio.BusNameOwnerFlags.NONE, null, null);
    }

    disable() {
        Gio.bus_unown_name(this._name);
        this._object.unexport();
        this._service._close();
        this._bus.close_sync(null);
        this._bus = this._service = this._object = null;
    }
}
