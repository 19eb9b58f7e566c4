"""One toolkit through the actions, fully covered, while a person types."""

from typing import NamedTuple

from tests.matrix.stages import ACTIONS, STAGES, PointsStage
from tests.support.desk import Failed, until

ROUTES = ("accessibility", "background", "foreground")


class Cell(NamedTuple):
    route: str
    disturbed: set
    faults: list


def judge(stage, person, action):
    person.sit_down()
    stage.replies.clear()
    faults = []
    with person.typing(words=6) as typed:
        try:
            if not stage.perform(action):
                confirmed = any(reply["effect"] == "confirmed" for reply in stage.replies[-1:])
                faults.append("confirmed falsely" if confirmed else "the app saw nothing")
        except Failed as error:
            faults.append(str(error))
    told = {each for reply in stage.replies for each in reply["disturbed"]}
    if not until(person.has_all_back, 3):
        faults.append(f"not put back: {person.before} became {person.state()}")
    if untold := person.untold(told):
        faults.append(f"left out of disturbed: {sorted(untold)}")
    if person.received() != "".join(typed) or person.log.all("click"):
        faults.append(f"the person typed {''.join(typed)!r} and got {person.received()!r}, or a click")
    routes = [reply["route"] for reply in stage.replies if reply["effect"] != "a save"]
    return Cell(max(routes, key=ROUTES.index, default="none"), told, faults)


def run(desk, name, actions=ACTIONS, *, by_points=False):
    kind, toolkit = STAGES[name]
    stage = (PointsStage if by_points else kind)(desk, toolkit)
    person = desk.person()
    try:
        return {action: judge(stage, person, action) for action in actions}
    finally:
        desk.end([stage.pid, person.pid])
