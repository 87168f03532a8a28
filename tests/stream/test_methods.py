from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.stream.test_server import PATIENCE_S, make_server


@pytest.mark.parametrize("method", ["POST", "DELETE", "HEAD"])
def test_only_get_is_answered(method):
    with make_server() as server, closing(HTTPConnection(urlsplit(server.url).netloc, timeout=PATIENCE_S)) as link:
        link.request(method, "/takes/walk.bvh")
        with suppress(ConnectionError):  # Before 17, websockets hangs up.
            response = link.getresponse()
            assert (response.status, response.headers["Allow"]) == (405, "GET")
