// Tells deskhand what KWin tells no Wayland client. It sends no input and reads no pixels: those go through the portal.
// script.py puts HOST, the bus name of the process that loads it, and NAME, its own name in KWin, before this text.
//
// A script can call D-Bus but cannot be called. So it keeps one call to its host open, and the reply is a request.

const INTERFACE = 'org.deskhand.KWin';
// Well within the 25 s after which Qt gives a call up.
const RENEW_MS = 5000;
// KWin's "High" focus stealing prevention. A new window needs a token to get the focus, and an X app cannot take it.
const HIGH = 3;
const COVERING = ['overview', 'windowview'];
const MOVING = ['scale', 'fade', 'glide', 'fadingpopups', 'squash', 'magiclamp', 'maximize', 'slide', 'fadedesktop'];
const BOTH_WAYS = 3;

const box = rect => [rect.x, rect.y, rect.width, rect.height].map(Math.round);
const idOf = window => window ? String(window.internalId) : null;
const isOfX = window => String(window).includes('X11Window');
const windows = () => Array.from(workspace.stackingOrder).filter(window => !window.deleted && !window.hidden);

function find(id) {
    const found = windows().find(window => idOf(window) === id);
    if (!found)
        throw new Error('no such window');
    return found;
}

function kindOf(window) {
    if (window.tooltip || window.dndIcon || window.outline)
        return null;
    if (window.inputMethod || window.appletPopup || window.notification || window.criticalNotification)
        return 'shell';
    if (window.popupWindow || !window.managed)
        return 'popup';
    if (window.desktopWindow || window.dock || window.splash || window.onScreenDisplay)
        return 'shell';
    return window.dialog || window.transientFor ? 'dialog' : 'normal';
}

function spaceOf(window) {
    if (window.activities.length && !Array.from(window.activities).includes(workspace.currentActivity))
        return -1;
    const own = Array.from(window.desktops);
    const shown = own.includes(workspace.currentDesktop) ? workspace.currentDesktop : own[0];
    return shown ? shown.x11DesktopNumber - 1 : null;
}

function isMaximized(window) {
    if (window.maximizeMode !== undefined)
        return Number(window.maximizeMode) === BOTH_WAYS;
    return String(box(window.frameGeometry)) === String(box(workspace.clientArea(KWin.MaximizeArea, window)));
}

function describe(window) {
    return {
        id: idOf(window),
        kind: kindOf(window),
        // `caption` ends in " <2>" where two windows have one title.
        title: window.captionNormal === undefined ? window.caption : window.captionNormal,
        names: [window.resourceClass, window.resourceName, window.desktopFileName],
        pid: window.pid,
        frame: box(window.frameGeometry),
        client: box(window.clientGeometry),
        surface: box(window.bufferGeometry),
        ofX: isOfX(window),
        owner: idOf(window.transientFor),
        focused: window.active,
        modal: window.modal,
        minimized: window.minimized,
        maximized: isMaximized(window),
        space: spaceOf(window),
    };
}

// KWin has no rule for one process that a script could add and take back. So while any process is to stay unfocused,
// no new window gets the focus by itself, and this gives it to those of the others.
const focus = {
    quiet: [],
    // The person's own level, while ours stands in for it. It is changed in memory only.
    usual: null,
    current: workspace.activeWindow,
    previous: null,

    keepFrom(pids) {
        this.quiet = pids;
        const level = Number(options.focusStealingPreventionLevel);
        if (pids.length && level < HIGH) {
            this.usual = level;
            options.focusStealingPreventionLevel = HIGH;
        } else if (!pids.length && this.usual !== null) {
            if (level === HIGH)
                options.focusStealingPreventionLevel = this.usual;
            this.usual = null;
        }
    },

    added(window) {
        if (!this.quiet.includes(window.pid)) {
            if (this.usual !== null && window.wantsInput && !window.minimized && ['normal', 'dialog'].includes(kindOf(window)))
                workspace.activeWindow = window;
        } else if (window.active && windows().includes(this.previous) && !this.quiet.includes(this.previous.pid)) {
            // It had a token. KWin has read no key since it gave it the focus.
            workspace.activeWindow = this.previous;
        }
    },

    activated(window) {
        if (window && window !== this.current) {
            this.previous = this.current;
            this.current = window;
        }
    },

    // KWin marks an X window that it has refused the focus, but leaves X's own focus there. So the shortcuts that it
    // copies to X would reach the agent's app. It clears that focus when no window is active, and the person's window is
    // active again before KWin moves the keyboard.
    refused(window) {
        const kept = workspace.activeWindow;
        if (!window.demandsAttention || !this.quiet.includes(window.pid))
            return;
        window.demandsAttention = false;
        if (!kept || isOfX(kept))
            return;
        const keep = () => {
            kept.activeChanged.disconnect(keep);
            workspace.activeWindow = kept;
        };
        kept.activeChanged.connect(keep);
        workspace.activeWindow = null;
    },

    watch(window) {
        if (isOfX(window))
            window.demandsAttentionChanged.connect(() => this.refused(window));
    },
};
Array.from(workspace.stackingOrder).forEach(window => focus.watch(window));
workspace.windowAdded.connect(window => focus.watch(window));
workspace.windowAdded.connect(window => focus.added(window));
workspace.windowActivated.connect(window => focus.activated(window));

// By window, when it last drew. Only those that were asked about are followed.
const drawn = new Map();
workspace.windowRemoved.connect(window => drawn.delete(idOf(window)));

const shortcuts = new Set();

const methods = {
    state: () => ({
        windows: windows().reverse().filter(kindOf).map(describe),
        // The overview takes all input.
        grabbed: COVERING.some(name => workspace.isEffectActive(name)) ? box(workspace.virtualScreenGeometry) : null,
    }),

    spaces: () => Array.from(workspace.desktops).map(each => [each.name, each === workspace.currentDesktop]),

    pointer: () => [workspace.cursorPos.x, workspace.cursorPos.y],

    ofX: ({numbers}) => numbers.map(number => idOf(workspace.getClient(number))),

    animating: () => MOVING.some(name => workspace.isEffectActive(name)),

    activate({id}) {
        workspace.activeWindow = find(id);
    },

    place({id, frame: [x, y, width, height]}) {
        find(id).frameGeometry = {x, y, width, height};
    },

    arrange({id, how}) {
        const window = find(id), wasMinimized = window.minimized;
        if (how === 'close')
            window.closeWindow();
        else
            window.minimized = how === 'minimize';
        if (how === 'maximize' || how === 'restore' && !wasMinimized)
            window.setMaximize(how === 'maximize', how === 'maximize');
    },

    keepUnfocused: ({pids}) => focus.keepFrom(pids),

    addStopShortcut({action, key, keys}) {
        if (!shortcuts.has(action))
            registerShortcut(action, 'deskhand: pause all agents', keys, () => callDBus(HOST, '/', INTERFACE, 'Stop', key));
        shortcuts.add(action);
    },

    // The milliseconds since the window drew. Null if it has not since it was first asked about.
    quiet({id}) {
        if (!drawn.has(id)) {
            find(id).damaged.connect(() => drawn.has(id) && drawn.set(id, Date.now()));
            drawn.set(id, null);
        }
        return drawn.get(id) && Math.max(0, Date.now() - drawn.get(id));
    },
};

function answer({serial, method, given}) {
    try {
        return {serial, value: methods[method](given)};
    } catch (error) {
        return {serial, error: error.message};
    }
}

// An empty reply ends a call that a newer one has replaced.
function ask(answered) {
    callDBus(HOST, '/', INTERFACE, 'Next', JSON.stringify(answered), request => {
        if (request)
            ask(answer(JSON.parse(request)));
    });
}

const timer = new QTimer();
timer.interval = RENEW_MS;
timer.timeout.connect(() => callDBus('org.freedesktop.DBus', '/', 'org.freedesktop.DBus', 'NameHasOwner', HOST, runs => {
    if (runs) {
        ask({});
    } else {  // it was killed
        focus.keepFrom([]);
        callDBus('org.kde.KWin', '/Scripting', 'org.kde.kwin.Scripting', 'unloadScript', NAME);
    }
}));
timer.start();
ask({});
