"""What other sites may do: frame the embeddable map, and read the JSON routes."""

from flask import Response, request

EMBEDDABLE_ENDPOINT = "site.show_embedded_map"
EXPOSED_HEADERS = "ETag, Wanderlens-Attribution, Wanderlens-Simulated"


def get_frame_ancestors(allowed_origins: list[str]) -> str:
    """Return the `frame-ancestors` sources of the current request's response."""
    is_embeddable = bool(allowed_origins) and request.endpoint == EMBEDDABLE_ENDPOINT
    return " ".join(allowed_origins) if is_embeddable else "'none'"


def add_cors_headers(response: Response, allowed_origins: list[str]) -> None:
    """Let `allowed_origins` read `response`, without credentials, if it is under `/api/`."""
    if not (allowed_origins and request.path.startswith("/api/")):
        return
    response.vary.add("Origin")
    for origin in {"*", request.origin} & {*allowed_origins}:
        response.access_control_allow_origin = origin
        response.headers["Access-Control-Expose-Headers"] = EXPOSED_HEADERS
        response.headers["Access-Control-Allow-Headers"] = "Content-Type, If-None-Match"
