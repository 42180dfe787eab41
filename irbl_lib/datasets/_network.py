"""One address: which faults are worth another try, and what to call the others."""

import time
import warnings
from contextlib import ExitStack
from pathlib import Path

import requests
from urllib3.exceptions import MaxRetryError

with warnings.catch_warnings():  # in a notebook without widgets, pooch's import of tqdm warns
    warnings.filterwarnings("ignore", "IProgress not found")
    import pooch

from irbl_lib._utils.offline import is_offline

_TIMEOUT = (5, 20)  # seconds to connect, and seconds of silence
_PAUSES = (1, 3, 9)  # seconds before each further try


class UnreachableError(OSError):
    """No connection was made."""


def download(url: str, target: Path) -> None:
    if is_offline():
        raise OSError("IRBL_OFFLINE is set, which forbids connections")
    for failures, pause in enumerate([*_PAUSES, 0]):
        try:
            with ExitStack() as opened:  # after an error, pooch leaves the connection open
                hooks = {"response": lambda response, **_: opened.enter_context(response)}
                get = pooch.HTTPDownloader(progressbar=True, timeout=_TIMEOUT, hooks=hooks)
                return get(url, str(target), None)
        except requests.RequestException as error:
            fault, retries = _judge(error)
            if failures >= retries:
                raise fault from error
            time.sleep(pause)


def _judge(error: requests.RequestException) -> tuple[OSError, int]:
    """The fault in plain words, and how many more tries it deserves."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        is_passing = status >= 500 or status in (408, 429)
        return OSError(f"it answered {status} {error.response.reason}"), len(_PAUSES) * is_passing
    if isinstance(error, requests.exceptions.SSLError):
        return OSError(f"no secure connection could be made ({error})"), 1
    if any(isinstance(cause, MaxRetryError) for cause in error.args):
        # With no network, waiting only wastes time; and a timeout has waited already.
        retries = int(not isinstance(error, requests.ConnectTimeout))
        return UnreachableError("there is no connection to it"), retries
    if isinstance(error, ValueError):  # a malformed address
        return error, 0
    return OSError("the transfer broke off"), len(_PAUSES)
