import datetime

import pytest

from deskhand.model import Node, Rect, Role
from deskhand.model.calendars import calendars, month_number, shows


def picker(heading, weekdays="", label="{}", days=31, arrows=(0, 250)):
    buttons = [
        Node(name, Role.BUTTON, name, bounds=Rect(x, 0, 28, 28)) for name, x in zip(("hin", "her"), arrows, strict=True)
    ]
    texts = [Node(text, Role.TEXT, text, bounds=Rect(90, 0, 90, 28)) for text in heading.split("|")]
    names = [Node(day, Role.TEXT, day, bounds=Rect(40 * at, 40, 40, 20)) for at, day in enumerate(weekdays.split())]
    cells = [
        Node(str(at), Role.BUTTON, label.format(at + 1), bounds=Rect(40 * (at % 7), 70 + 30 * (at // 7), 40, 30))
        for at in range(days)
    ]
    return Node("page", Role.DOCUMENT, children=(*buttons, *texts, *names, *cells))


@pytest.mark.parametrize(
    ("heading", "weekdays", "label"),
    [
        ("Dec|2031", "Mon Tue Wed", "{}"),
        ("Dezember 2031", "Mo Di Mi", "{}. Dezember 2031"),
        ("déc.|2031", "lun. mar. mer.", "{}"),
        ("2031|diciembre", "lun mar mié", "martes, {} de diciembre de 2031"),
        ("Декабрь 2031", "", "{} декабря 2031 г."),
        ("2031年|12月", "日 月 火", "2031年12月{}日"),
        ("十二月|2031", "", "{}"),
        ("2031|-|12", "日 一 二", "{}"),
        ("12/2031", "", "{}"),
    ],
)
def test_a_month_is_read_in_any_language(heading, weekdays, label):
    (found,) = calendars(picker(heading, weekdays, label))
    assert (found.month, len(found.days)) == (month_number(2031, 12), 31)


@pytest.mark.parametrize("arrows", [(0, 250), (215, 250)])
def test_arrows_with_foreign_names_are_told_by_their_places(arrows):
    (found,) = calendars(picker("Dezember 2031", arrows=arrows))
    assert [found.arrow(onward=onward).name for onward in (False, True)] == ["hin", "her"]


def test_a_name_that_does_not_fit_the_days_is_not_believed():
    assert not list(calendars(picker("listopad 2031", days=31)))


def test_a_field_may_spell_its_month():
    assert shows("24. Dezember 2031", datetime.date(2031, 12, 24))
    assert not shows("24. Oktober 2031", datetime.date(2031, 12, 24))
