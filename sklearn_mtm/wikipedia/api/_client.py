"""A polite client for the query module of the MediaWiki Action API."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

if TYPE_CHECKING:  # requests is slow to import, so that waits for the first client
    from requests import Response

# What the API gives a client that is not logged in, in one request.
MAX_TITLES = 50
MAX_INTRO_EXTRACTS = 20

_COMMON_PARAMETERS = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "maxlag": 5,
}
_MAX_GET_LENGTH = 4000
_TIMEOUT_SECONDS = 60
# Wikimedia's robot policy asks for a pause after a request that was costly to serve.
_SLOW_SECONDS = 1
_PAUSE_AFTER_SLOW_SECONDS = 5
_MIN_WAIT_SECONDS = 5
_MAX_WAIT_SECONDS = 600
_TRANSIENT_STATUSES = {429, 500, 502, 503, 504}
_TRANSIENT_CODES = ("maxlag", "ratelimited", "readonly", "internal_api_error")

Json = dict[str, Any]


class _TransientError(OSError):
    """A failure that may be gone after a wait."""

    def __init__(self, message: str, retry_after: str = "") -> None:
        from urllib3.exceptions import InvalidHeader
        from urllib3.util import Retry

        super().__init__(message)
        self.seconds = 0.0
        with suppress(InvalidHeader):
            self.seconds = Retry().parse_retry_after(retry_after)


class Client:
    """Send queries one at a time, at a bounded rate, and wait when told to.

    ``api_url`` has ``{language}`` in place of a wiki's code, and ``report`` is given
    a message before each retry. Every failure is an OSError that names the wiki.
    """

    def __init__(
        self,
        api_url: str,
        user_agent: str,
        *,
        requests_per_minute: float,
        n_retries: int,
        report: Callable[[str], None],
    ) -> None:
        import requests

        self._api_url = api_url
        self._interval = 60 / requests_per_minute
        self._n_retries = n_retries
        self._report = report
        self._next_request = monotonic()
        self._warned: set[str] = set()
        self._session = requests.Session()
        self._session.headers["User-Agent"] = (
            f"{user_agent} requests/{requests.__version__}"
        )

    def close(self) -> None:
        """Close the connections."""
        self._session.close()

    def query(self, language: str, **parameters: Any) -> Iterator[Json]:
        """Yield the "query" part of each reply, following continuation to its end."""
        url = self._api_url.replace("{language}", language)
        continuation: Json = {}
        seen = []
        while True:
            reply = self._send(url, _COMMON_PARAMETERS | parameters | continuation)
            yield reply.get("query", {})
            if "continue" not in reply:
                return
            continuation = reply["continue"]
            if continuation in seen:
                raise OSError(f"{url} repeats the continuation {continuation}.")
            seen.append(continuation)

    def pages(
        self, language: str, titles: Sequence[str], **parameters: Any
    ) -> dict[str, Json | None]:
        """Return the page that each of at most `MAX_TITLES` titles leads to.

        A title that is missing or invalid, or leads to a section, has None.
        """
        # No page has these in its title: "|" would split it, and "#" marks a section.
        valid = [title for title in titles if title and not set(title) & set("|#")]
        if not valid:
            return dict.fromkeys(titles)
        pages: dict[str, Json] = {}
        moves: dict[str, str | None] = {}
        for part in self.query(
            language, titles="|".join(valid), redirects=1, converttitles=1, **parameters
        ):
            for kind in ("normalized", "converted", "redirects"):
                for move in part.get(kind, []):
                    moves[move["from"]] = None if move.get("tofragment") else move["to"]
            for page in part.get("pages", []):
                if not page.get("missing") and "pageid" in page:
                    _merge(pages.setdefault(page["title"], {}), page)
        return {title: _follow(title, moves, pages) for title in titles}

    def _send(self, url: str, parameters: Json) -> Json:
        """Return the reply to one request, trying again after transient failures.

        urllib3's Retry reads the Retry-After header, but cannot run this loop: the API
        reports lag and rate limits in the body of an HTTP 200, which Retry never sees.
        """
        attempt = 0
        while True:
            try:
                return self._send_once(url, parameters)
            except _TransientError as error:
                if error.seconds > _MAX_WAIT_SECONDS:
                    raise OSError(
                        f"{error} It asks for a wait of {error.seconds:.0f} seconds; "
                        "call again after that to resume."
                    ) from None
                if attempt == self._n_retries:
                    raise OSError(
                        f"{error} Gave up after {attempt} retries; call again to "
                        "resume."
                    ) from error.__cause__
                backoff = min(_MIN_WAIT_SECONDS * 2**attempt, _MAX_WAIT_SECONDS)
                seconds = max(error.seconds, backoff)
                self._report(f"{error} Trying again in {seconds:.0f} seconds.")
                sleep(seconds)
                attempt += 1

    def _send_once(self, url: str, parameters: Json) -> Json:
        from requests import exceptions

        if (pause := self._next_request - monotonic()) > 0:
            sleep(pause)
        start = monotonic()
        self._next_request = start + self._interval
        # Percent-encoded titles in a non-Latin script can be too long for a URL.
        short = len(urlencode(parameters)) <= _MAX_GET_LENGTH
        try:
            response = self._session.request(
                "GET" if short else "POST",
                url,
                params=parameters if short else None,
                data=None if short else parameters,
                # This lets the nearest data centre answer a POST, as it would a GET.
                headers=None if short else {"Promise-Non-Write-API-Action": "true"},
                timeout=_TIMEOUT_SECONDS,
                allow_redirects=False,
            )
        except (
            exceptions.ConnectionError,
            exceptions.Timeout,
            exceptions.ChunkedEncodingError,
        ) as error:
            raise _TransientError(
                f"No answer from {url} ({type(error).__name__}); check the connection "
                "and the language code."
            ) from error
        if (end := monotonic()) - start > _SLOW_SECONDS:
            self._next_request = max(
                self._next_request, end + _PAUSE_AFTER_SLOW_SECONDS
            )
        reply = _decode(url, response)
        for module, warning in reply.get("warnings", {}).items():
            text = f"({module}): {warning.get('warnings', warning)}"
            if text not in self._warned:
                self._warned.add(text)
                warnings.warn(f"{url} warns {text}", stacklevel=2)
        return reply


def _decode(url: str, response: "Response") -> Json:
    """Return the JSON of a successful reply, or raise an error that explains it."""
    retry_after = response.headers.get("Retry-After", "")
    status = f"{url} answered HTTP {response.status_code} {response.reason}"
    if response.status_code in _TRANSIENT_STATUSES:
        raise _TransientError(f"{status}.", retry_after)
    if response.is_redirect:
        raise OSError(
            f"{url} redirects to {response.headers['Location'].partition('?')[0]}. "
            "Name a language by the code in the address of its Wikipedia."
        )
    if response.status_code != 200:
        raise OSError(f"{status}: {response.text[:200]!r}")
    try:
        reply = response.json()
    except ValueError:
        reply = None
    if not (
        isinstance(reply, dict)
        and reply.keys() & {"query", "error", "continue", "batchcomplete"}
    ):
        raise OSError(
            f"{url} did not answer as a MediaWiki API: {response.text[:200]!r}"
        )
    if "error" in reply:
        code, info = reply["error"].get("code", ""), reply["error"].get("info", "")
        message = f"{url} reports the error {code!r}: {info.rstrip('.')}."
        if code.startswith(_TRANSIENT_CODES):
            raise _TransientError(message, retry_after)
        raise OSError(message)
    return reply


def _merge(page: Json, part: Json) -> None:
    """Add a reply's part of a page; continuation cuts lists such as its links."""
    for key, value in part.items():
        if isinstance(value, list):
            page.setdefault(key, []).extend(value)
        else:
            page[key] = value


def _follow(
    title: str, moves: dict[str, str | None], pages: dict[str, Json]
) -> Json | None:
    """Return the page at the end of a chain of renamings; a loop has no end."""
    for _ in range(len(moves) + 1):
        if title not in moves:
            return pages.get(title)
        if (target := moves[title]) is None:
            break
        title = target
    return None
