import pytest

from wanderlens.views.opening_hours_text import list_opening_rules


@pytest.mark.parametrize(
    "expression, expected",
    [
        ("24/7", [("daily", "all day")]),
        ("PH,Mo-Su 7:30-22:00+", [("daily", "07:30–22:00 or later")]),
        (
            "Mo-Fr 10:00-12:00,13:00-18:00; PH off",
            [("Mon–Fri", "10:00–12:00, 13:00–18:00"), ("public holidays", "closed")],
        ),
        ("May 01-Oct 31: We,Sa 9:00-sunset", [("1 May–31 Oct: Wed, Sat", "09:00–sunset")]),
        ("Mo, Jan 1, Apr 31 off", [("Mon, 1 Jan, 30 Apr", "closed")]),
        ("Fr 8:00-02:00, Sa 9:00-12:00", [("Fri", "08:00–02:00"), ("Sat", "09:00–12:00")]),
        ("Su[-1] 10:00-12:00", [("last Sun of the month", "10:00–12:00")]),
        (
            'We 16:00-18:00 "Mo; Tu" || "by appointment"',
            [("Wed", "16:00–18:00 (Mo; Tu)"), ("otherwise", "by appointment")],
        ),
        ("Daily 9-5, May to Oct", [("", "Daily 9-5, May to Oct")]),
    ],
)
def test_expression_becomes_readable_rules(client, expression, expected):
    with client.application.test_request_context("/"):
        assert list_opening_rules(expression) == expected


def test_rules_follow_the_language(client):
    with client.application.test_request_context("/", headers={"Accept-Language": "de"}):
        assert list_opening_rules("Oct 3,Dec 24 off; Tu-Su 10:00-18:00") == [
            ("3. Okt., 24. Dez.", "geschlossen"),
            ("Di–So", "10:00–18:00"),
        ]
