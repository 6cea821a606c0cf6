import pytest

from pipeline.core.errors import UserError
from pipeline.sources.config import RetryConfig
from pipeline.sources.crawl import client
from pipeline.sources.http_session import HttpSession
from tests.fake_servers import FakeServer, RawResponse


class EchoServer(FakeServer):
    def handle_query(self, query):
        return query


class FakeClock:
    """Replaces the `time` module, and records each positive sleep in `delays`."""

    def __init__(self):
        self.delays = []

    def monotonic(self):
        return sum(self.delays)

    def sleep(self, seconds):
        if seconds > 0:
            self.delays.append(seconds)


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(client, "time", FakeClock())
    return client.time


@pytest.fixture
def server():
    with EchoServer() as server:
        yield server


def send_requests(server, request_count=1, contact=""):
    with HttpSession(offline=True, contact=contact) as session:
        api = client.JsonApiClient(session, server.url, 10, RetryConfig())
        return [api.fetch_json({"q": "a"}, lambda body: body["q"]) for _ in range(request_count)]


@pytest.mark.parametrize(
    ("fault", "expected_delays"),
    [
        (RawResponse(500), [1, 2]),
        (RawResponse(408), [1, 2]),
        (RawResponse(body=b"{"), [1, 2]),
        (RawResponse(body=b"{}", headers={"Content-Length": 9}), [1, 2]),
        (RawResponse(429), [5, 10]),
        (RawResponse(429, headers={"Retry-After": 30}), [30, 30]),
        (RawResponse(429, headers={"Retry-After": "soon"}), [5, 10]),
        (RawResponse(200, b"[]", {"Retry-After": 7}), [7, 7]),
        (RawResponse(200, b"[]", {"Retry-After": 1}), [1, 2]),
    ],
)
def test_transient_failure_is_retried_with_backoff(server, clock, fault, expected_delays):
    server.faults = {1: fault, 2: fault}
    assert send_requests(server) == ["a"]
    assert clock.delays == expected_delays


def test_retry_after_applies_only_to_its_own_response(server, clock):
    server.faults = {1: RawResponse(429, headers={"Retry-After": 30}), 2: RawResponse(None)}
    assert send_requests(server) == ["a"]
    assert clock.delays == [30, 2]


@pytest.mark.parametrize(
    ("fault", "expected_request_count", "expected_message"),
    [
        (RawResponse(503), RetryConfig.max_attempts, r"unavailable \(HTTP 503\)"),
        (RawResponse(429, headers={"Retry-After": 3600}), 1, "retry after 60 minutes"),
        (RawResponse(403), 1, "returned HTTP 403"),
        (RawResponse(None), 1, "Cannot connect"),
    ],
)
def test_persistent_failure_raises_user_error(
    server, clock, fault, expected_request_count, expected_message
):
    server.faults = dict.fromkeys(range(99), fault)
    with pytest.raises(UserError, match=expected_message):
        send_requests(server)
    assert len(server.requests) == expected_request_count


def test_read_timeout_is_retried(server, clock, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", (5, 0.05))
    server.faults = {1: RawResponse(None, delay_seconds=0.1)}
    assert send_requests(server) == ["a"]
    assert clock.delays[0] == 1


def test_non_loopback_requests_are_rate_limited(server, clock, monkeypatch):
    monkeypatch.setattr(client, "is_loopback", lambda url: False)
    send_requests(server, request_count=3)
    assert clock.delays == [6, 6]


@pytest.mark.parametrize(("duration_seconds", "expected_delays"), [(0.9, []), (1.1, [5])])
def test_wikimedia_request_is_delayed_after_slow_response(
    server, clock, duration_seconds, expected_delays
):
    server.handle_query = lambda query: clock.sleep(duration_seconds) or query
    with HttpSession(offline=True) as session:
        api = client.WikimediaApiClient(session, server.url, 10, RetryConfig())
        for _ in range(2):
            api.fetch_json({"q": "a"}, dict)
    assert clock.delays[1:-1] == pytest.approx(expected_delays)


def test_user_agent_contains_product_and_escaped_contact(server):
    send_requests(server, contact="zoë@example.org\r\nX: y")
    (user_agent,) = server.user_agents
    assert user_agent.startswith("Wanderlens/")
    assert r"zo\xeb@example.org X: y)" in user_agent


def test_offline_session_sends_no_non_loopback_request(server, monkeypatch):
    monkeypatch.setattr("pipeline.sources.http_session.is_loopback", lambda url: False)
    with pytest.raises(UserError, match="WANDERLENS_OFFLINE forbids"):
        send_requests(server)
    assert server.requests == []
