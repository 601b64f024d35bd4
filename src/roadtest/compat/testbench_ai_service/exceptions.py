"""Turning a failed call to TestBench into the answer to a trigger."""

from typing import NoReturn

import requests
from fastapi import HTTPException

from roadtest.testbench.transport import refusal

TRANSPORT_ERRORS = requests.ConnectionError, requests.Timeout


def handle_requests_http_error(e: requests.HTTPError) -> NoReturn:
    if e.response is None:
        handle_requests_transport_error(e)
    refused = refusal(e.response.status_code, e.response.content)
    raise HTTPException(refused.http_status, str(refused)) from e


def handle_requests_transport_error(e: requests.RequestException) -> NoReturn:
    raise HTTPException(502, f"Cannot reach TestBench: {type(e).__name__}.") from e
