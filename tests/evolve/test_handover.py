import base64
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from ratchet.evolve import handover
from ratchet.evolve.repository import Repository


@pytest.mark.slow
@pytest.mark.parametrize("is_its_server", [True, False])
def test_a_job_without_stored_credentials_fetches_with_its_token(project, is_its_server):
    logins = []

    class Private(BaseHTTPRequestHandler):
        def do_GET(self):
            logins.append(self.headers["Authorization"])
            self.send_error(401)

    with HTTPServer(("127.0.0.1", 0), Private) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        project.git("remote", "add", "origin", f"{url}/o/r")
        project.env |= {"GITHUB_TOKEN": "test-token", "GITHUB_SERVER_URL": url if is_its_server else f"{url}/other"}
        with project.environment():
            handover.look_at_remote(Repository(project.root))
        server.shutdown()
    expected = "Basic " + base64.b64encode(b"x-access-token:test-token").decode()
    assert (expected in logins) == is_its_server
