"""Whole texts, entered as an input method would, on the app's own `zwp_text_input_v3`."""

from collections.abc import Callable

from deskhand.relay.link import Link, Object

_SETTERS = ("set_surrounding_text", "set_text_change_cause", "set_content_type", "set_cursor_rectangle")


class _State:
    def __init__(self) -> None:
        # Whether the compositor has given it the focus.
        self.is_real = False
        self.is_enabled = self.will_be_enabled = False
        # Each `done` must quote how many commits the app has made, of which the compositor misses some.
        self.commits = self.dropped = 0


class TextInput:
    def __init__(self, link: Link, on_person: Callable[[], None]) -> None:
        self._link = link
        self._on_person = on_person
        # Those that we have given the focus, and on what surface.
        self._taken: dict[Object, Object] = {}
        link.on_request(
            "zwp_text_input_manager_v3",
            get_text_input=lambda _, new, seat: setattr(link.objects[new], "data", _State()),
        )
        # The person's input method must not hear of the agent's field.
        link.on_request(
            "zwp_text_input_v3",
            enable=lambda own: self._enable(own, True),
            disable=lambda own: self._enable(own, False),
            commit=self._commit,
            **dict.fromkeys(_SETTERS, lambda own, *_: own in self._taken),
        )
        link.on_event(
            "zwp_text_input_v3",
            enter=self._on_enter,
            leave=lambda own, surface: setattr(own.data, "is_real", False),
            preedit_string=self._on_composed,
            commit_string=self._on_composed,
            done=self._on_done,
        )

    def _enable(self, own: Object, enabled: bool) -> bool:
        own.data.will_be_enabled = enabled
        return own in self._taken

    def _commit(self, own: Object) -> bool:
        state: _State = own.data
        state.is_enabled = state.will_be_enabled
        state.commits += 1
        state.dropped += own in self._taken
        return own in self._taken

    def _on_enter(self, own: Object, surface: int) -> None:
        self.give_back()
        own.data.is_real = True

    def _on_composed(self, _: Object, text: bytes | None, *cursor: int) -> None:
        """An input method takes the person's keys before the app does."""
        if text:
            self._on_person()

    def _on_done(self, own: Object, serial: int) -> bool:
        self._link.event(own, "done", (serial + own.data.dropped) & 0xFFFFFFFF)
        return True

    def take(self, surface: Object) -> bool:
        """False if the app has none, or the person's input method may be composing in it."""
        if surface in self._taken.values():
            return True
        self.give_back()
        inputs = list(self._link.live("zwp_text_input_v3"))
        for own in () if any(each.data.is_real for each in inputs) else inputs:
            self._taken[own] = surface
            own.data.is_enabled = own.data.will_be_enabled = False
            self._link.event(own, "enter", surface.id)
        return bool(self._taken)

    def enter(self, text: bytes) -> bool:
        """False if no field has asked for text since `take`."""
        own = next((each for each in self._taken if each.is_live and each.data.is_enabled), None)
        if own:
            self._link.event(own, "commit_string", text)
            self._link.event(own, "done", own.data.commits & 0xFFFFFFFF)
        return bool(own)

    def give_back(self) -> None:
        taken, self._taken = self._taken, {}
        for own, surface in taken.items():
            if surface.is_live:
                self._link.event(own, "leave", surface.id)
