"""How a refused call looks in a browser."""

from starlette.responses import Response

from rapport.errors import RapportError, Reason
from rapport.facts.wording import MAX_FACT
from rapport.web.visit import Visit

_TRY_LATER = 503, "Rapport is busy or can't reach its database"
_BY_STATUS = {
    "INVALID_ARGUMENT": (400, "That request isn't valid"),
    "UNAUTHENTICATED": (403, "You are signed out"),
    "PERMISSION_DENIED": (403, "That isn't open to you"),
    "NOT_FOUND": (404, "Not found"),
    "FAILED_PRECONDITION": (409, "That can't be done"),
    "ABORTED": (409, "It changed in the meantime"),
    "RESOURCE_EXHAUSTED": (429, "A limit was reached"),
    "UNAVAILABLE": _TRY_LATER,
    "DEADLINE_EXCEEDED": _TRY_LATER,
}
_FAULT = 500, "Something went wrong"

# The API's own words name its fields, which someone on a card has never seen.
_ABOUT_A_FACT = {
    Reason.INVALID_FIELD: "A fact needs some plain text.",
    Reason.TOO_LARGE: f"A fact holds at most {MAX_FACT} characters. Shorten it, or split it up.",
    Reason.ETAG_MISMATCH: "This fact changed after you opened the page. Check it, and try again.",
    Reason.FACT_NOT_FOUND: "That fact has been deleted or replaced since you opened the page.",
}


def http_status(error: RapportError) -> int:
    return _BY_STATUS.get(error.reason.status, _FAULT)[0]


def about_a_fact(error: RapportError) -> str:
    return _ABOUT_A_FACT.get(error.reason, str(error))


def refusal_page(visit: Visit, error: RapportError) -> Response:
    status, title = _BY_STATUS.get(error.reason.status, _FAULT)
    if error.reason is Reason.INVALID_PAGE_TOKEN:
        return visit.notice(title, "There is no such page of this list.", status)
    return visit.notice(title, str(error), status)
