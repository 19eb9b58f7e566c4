"""Whole jobs in Evince, judged by the saved document."""

import pytest

from tests.support.desk import until
from tests.support.forms import fresh
from tests.support.papers import write_pdf

pytestmark = pytest.mark.slow
PATIENT = ("--timeout", 60_000)


def test_fill_in_a_form_and_save_a_copy(desk):
    folder = fresh(desk, "evince")
    copy = folder / "filled.pdf"
    desk.launch("evince", write_pdf(folder / "form.pdf", [["Booking form"]], [(0, "Guest", "nobody")]))
    desk("set-value", "document > textfield", "Nathalie", *PATIENT)
    desk("menu", "File options > Save As", *PATIENT)
    desk("choose-file", copy, *PATIENT)
    assert until(lambda: copy.exists() and b"(Nathalie) Tj" in copy.read_bytes(), 60)
