"""A sequential client for JSON APIs, with rate limiting and retries."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import Any, override

import requests
import tenacity
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from pipeline.core.errors import UserError
from pipeline.sources.config import RetryConfig
from pipeline.sources.http_session import TIMEOUT_SECONDS, HttpSession, get_hostname, is_loopback

type JsonObject = dict[str, Any]
type QueryParameters = dict[str, str | int]


class RetryableError(Exception):
    """A transient failure, after which the request is repeated."""


class JsonApiClient:
    """Sends requests to `url`, at most `requests_per_minute` unless it is a loopback URL.

    A query may contain an API key, so errors name only the host and never chain a library's
    exception. For the same reason, and because these APIs report errors with HTTP 200, retries use
    tenacity: urllib3's `Retry` logs the URL and cannot inspect the response body.
    """

    retryable_client_statuses: tuple[HTTPStatus, ...] = (
        HTTPStatus.REQUEST_TIMEOUT,
        HTTPStatus.TOO_MANY_REQUESTS,
    )

    def __init__(
        self, session: HttpSession, url: str, requests_per_minute: int, config: RetryConfig
    ) -> None:
        self._session = session
        self._url = url
        self._hostname = get_hostname(url)
        self._config = config
        self._request_interval_seconds = 0 if is_loopback(url) else 60 / requests_per_minute
        self._next_request_time = 0.0
        self._has_connected = False
        self._last_response: requests.Response | None = None

    def fetch_json[T](self, query: Mapping[str, str | int], parse: Callable[[JsonObject], T]) -> T:
        """Send `query` and return the result of `parse` on the JSON response.

        `parse` may raise `RetryableError`. Raise `UserError` if the failure is permanent, or once
        the retry limits are reached.
        """
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(RetryableError),
            wait=self._compute_retry_delay,
            stop=self._should_stop_retrying,
            sleep=time.sleep,
            retry_error_callback=self._raise_unavailable_error,
        )
        return retrying(lambda: self._parse_response(self._send_request(query), parse))

    def _perform_request(self, query: Mapping[str, str | int]) -> requests.Response:
        """Send `query` once. A subclass overrides this for a service's method or etiquette."""
        return self._session.get(self._url, params=query, timeout=TIMEOUT_SECONDS)

    def _send_request(self, query: Mapping[str, str | int]) -> requests.Response:
        time.sleep(max(self._next_request_time - time.monotonic(), 0))
        self._next_request_time = time.monotonic() + self._request_interval_seconds
        self._last_response = None
        try:
            response = self._perform_request(query)
        except requests.RequestException as error:
            # A host that has never accepted a connection is probably misconfigured: fail fast.
            read_errors = (requests.ReadTimeout, requests.exceptions.ChunkedEncodingError)
            if self._has_connected or isinstance(error, read_errors):
                raise RetryableError("connection failure or timeout") from None
            raise UserError(
                f"Cannot connect to {self._hostname}; check the network and the service URL."
            ) from None
        self._has_connected, self._last_response = True, response
        return response

    def _parse_response[T](
        self, response: requests.Response, parse: Callable[[JsonObject], T]
    ) -> T:
        status = response.status_code
        if status in self.retryable_client_statuses or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise RetryableError(f"HTTP {status}")
        if not response.ok:
            raise UserError(
                f"{self._hostname} returned HTTP {status}; check the service URL and "
                "WANDERLENS_CONTACT."
            )
        try:
            return parse(response.json())
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise RetryableError(f"invalid JSON response: {type(error).__name__}") from None

    def _compute_retry_delay(self, state: tenacity.RetryCallState) -> float:
        """Return the longer of the exponential backoff and the last response's `Retry-After`."""
        backoff_seconds = tenacity.wait_exponential(self._config.initial_delay_seconds)(state)
        if (response := self._last_response) is not None:
            with suppress(KeyError, InvalidHeader):
                retry_after_seconds = Retry().parse_retry_after(response.headers["Retry-After"])
                return max(retry_after_seconds, backoff_seconds)
            if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
                return tenacity.wait_exponential(self._config.rate_limited_delay_seconds)(state)
        return backoff_seconds

    def _should_stop_retrying(self, state: tenacity.RetryCallState) -> bool:
        return (
            state.attempt_number >= self._config.max_attempts
            or state.upcoming_sleep > self._config.max_delay_seconds
        )

    def _raise_unavailable_error(self, state: tenacity.RetryCallState) -> None:
        cause = str(state.outcome and state.outcome.exception())
        if state.upcoming_sleep > self._config.max_delay_seconds:
            cause += f", retry after {state.upcoming_sleep / 60:.0f} minutes"
        raise UserError(
            f"{self._hostname} is unavailable ({cause}); run the same command later to resume."
        )


class WikimediaApiClient(JsonApiClient):
    """Also delays the request that follows a slow one, as Wikimedia's robot policy requires."""

    @override
    def _perform_request(self, query: Mapping[str, str | int]) -> requests.Response:
        start_time = time.monotonic()
        try:
            return super()._perform_request(query)
        finally:
            if time.monotonic() - start_time > self._config.slow_response_seconds:
                resume_time = time.monotonic() + self._config.slow_response_delay_seconds
                self._next_request_time = max(self._next_request_time, resume_time)
