"""A download from one address, and its faults in plain words."""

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
_RETRIES = 2


class UnreachableError(OSError):
    """No connection was made."""


def download(url: str, target: Path) -> None:
    if is_offline():
        raise OSError("IRBL_OFFLINE is set, which forbids connections")
    pooch.get_logger().setLevel("WARNING")  # or it announces our temporary file, and every try
    source = pooch.create(
        target.parent,
        base_url="",
        registry={target.name: None},  # the caller checks the content
        urls={target.name: url},
        retry_if_failed=_RETRIES,
    )
    try:
        with ExitStack() as opened:  # after an error, pooch leaves the connection open
            hooks = {"response": lambda response, **_: opened.enter_context(response)}
            get = pooch.HTTPDownloader(progressbar=True, timeout=_TIMEOUT, hooks=hooks)
            source.fetch(target.name, downloader=get)
    except requests.RequestException as error:
        raise _in_plain_words(error) from error


def _in_plain_words(error: requests.RequestException) -> OSError:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return OSError(f"it answered {error.response.status_code} {error.response.reason}")
    if isinstance(error, requests.exceptions.SSLError):
        return OSError(f"no secure connection could be made ({error})")
    if any(isinstance(cause, MaxRetryError) for cause in error.args):
        return UnreachableError("there is no connection to it")
    return OSError(f"the transfer broke off or could not start ({error})")
