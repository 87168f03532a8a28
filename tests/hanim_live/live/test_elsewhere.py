"""Pages on other origins, through nginx, NATS and a rough network, set up as docs/remote.md says."""

import os
import re
import shutil
import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from formats.x3d.mannequin import figure_x3d
from humanoid.skeleton import standard_skeleton
from stream.certificate import own_certificate
from stream.script import embedding_script
from tests.commands import refusal
from tests.networks import Relay, free_port, running

ROOT = Path(__file__).parents[3]
# It tells its own server once the figure's left hand is overhead, for a browser that nothing else can ask.
PAGE = """<!doctype html><script src="x3dom.js"></script>{tag}
<x3d width="80px" height="80px"><scene><inline url="figure.x3d"></inline></scene></x3d>
<script>
  Object.assign(window, {{ times: [], errors: [], isWaving: false }});
  hanimLive.addEventListener("error", ({{ detail }}) => errors.push(detail.message));
  hanimLive.addEventListener("frame", ({{ detail }}) => {{
    times.push(detail.time_s);
    if (!isWaving && (isWaving = detail.position("l_radiocarpal").y > 1.6)) fetch("waving");
  }});
</script>"""


class Site(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        if getattr(self, "path", "") == "/waving":
            self.server.is_waving.set()


@pytest.fixture
def site(tmp_path):
    (folder := tmp_path / "site").mkdir()
    shutil.copy(ROOT / "stream/web/vendor/x3dom.js", folder)
    (folder / "figure.x3d").write_bytes(figure_x3d(standard_skeleton(1)))
    (folder / "hanim-live.js").write_bytes(embedding_script(is_served=False))

    def page_with(tag):
        (folder / "index.html").write_text(PAGE.format(tag=tag))
        return f"http://localhost:{server.server_port}/"

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Site, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        server.page_with, server.is_waving = page_with, threading.Event()
        yield server
        server.shutdown()


def documented(language, containing):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/remote.md").read_text("utf-8"), re.DOTALL)
    return next(block for block in blocks if containing in block)


def token(right):
    return Path(os.environ["HANIM_LIVE_KEYS"], f"{right}.token").read_text()


@pytest.mark.slow
def test_through_nginx_under_a_prefix_a_hosted_page_and_our_own_pages_are_live(start, page, site, waving, tmp_path):
    server, port = start("live", waving, "--loop", "--host", "127.0.0.1"), free_port()
    pem, root = own_certificate(tmp_path / "proxy", ["127.0.0.1"]), f"https://127.0.0.1:{port}/mocap/"
    temporary = "".join(f"{kind}_temp_path {kind}; " for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    location = documented("nginx", "location").replace("8765", str(urlsplit(server.url).port))
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; error_log error.log; events {{}} http {{ {temporary} "
        f"access_log access.log; ssl_certificate {pem}; ssl_certificate_key {pem}; "
        f"server {{ listen 127.0.0.1:{port} ssl; {location} }} }}"
    )
    with running("nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log", port=port):
        tag = re.sub(r"https://\S+?/watch-[^/]+/", f"{root}{token('watch')}/", documented("html", "mocap"))
        page.goto(site.page_with(tag))
        page.wait_for_function("isWaving && hanimLive.state === 'tracking'")

        page.goto(f"{root}{token('control')}")
        expect(page.locator("#state")).to_have_text("Tracking")
        expect(page.locator("#address")).to_have_value(re.compile(f"^{root}{token('watch')}/"))
        page.click("#share-watch")
        expect(page.locator("#link-dialog input")).to_have_value(re.compile(old := token("watch")))
        page.click("#revoke")
        expect(page.locator("#link-dialog input")).not_to_have_value(re.compile(old))
        page.goto(f"{root}{token('control')}/studio")
        expect(page.get_by_text("Takes are kept in")).to_be_visible()

        page.goto(f"{root}{token('watch')}/")
        expect(page.locator("HAnimHumanoid")).to_be_attached()
        expect(page.locator("aside")).to_be_hidden()
    logs = "".join(path.read_text() for path in tmp_path.glob("*.log"))
    assert old not in logs and token("control") not in logs


@pytest.mark.slow
def test_through_nats_a_late_page_is_live_and_stays_so_when_either_server_restarts(start, page, site, waving, tmp_path):
    ports = {"4222": free_port(), "8080": free_port()}
    settings = re.sub("4222|8080", lambda found: str(ports[found[0]]), documented("text", "websocket"))
    (tmp_path / "nats.conf").write_text(settings)
    address = f"nats://performer:SECRET@127.0.0.1:{ports['4222']}/hanim"
    tag = (
        documented("html", "data-nats")
        .replace("wss://", "ws://")
        .replace("example.org/nats/", f"127.0.0.1:{ports['8080']}")
    )
    with running("nats-server", "-c", tmp_path / "nats.conf", port=ports["8080"]):
        assert "SECRET" not in refusal(
            "demo", "--port", 0, "--publish", address.replace("SECRET", "SECRETS"), folder=tmp_path
        )
        server = start("live", waving, "--publish", address)
        assert "has ended" in next(line for line in server.stderr if "SECRET" in line or "has ended" in line)
        page.goto(site.page_with(tag))
        page.wait_for_function("isWaving && hanimLive.state === 'ended'")
        server.terminate()
        page.wait_for_function("hanimLive.state === 'connecting'")
        start("live", waving, "--loop", "--publish", address)
        page.wait_for_function("times.length > 20 && hanimLive.state === 'tracking'")
    page.wait_for_function("hanimLive.state === 'connecting' && !(times.length = 0)")
    with running("nats-server", "-c", tmp_path / "nats.conf", port=ports["8080"]):
        page.wait_for_function("hanimLive.state === 'tracking' && times.at(-1) - times[0] > 2 && !errors.length")


def test_a_broker_that_is_not_there_is_reported(tmp_path):
    assert "Check that it runs" in refusal(
        "demo", "--port", 0, "--publish", f"nats://127.0.0.1:{free_port()}", folder=tmp_path
    )
    assert "nats://HOST" in refusal("demo", "--port", 0, "--publish", "nats://127.0.0.1/a b", folder=tmp_path)


@pytest.mark.slow
def test_through_a_rough_tunnel_poses_are_small_and_never_go_back(start, page, site, waving):
    server = start("live", waving, "--loop", "--allow-origin", f"http://localhost:{site.server_port}")
    with closing(Relay(urlsplit(server.url).port, 0.08, 0.03)) as relay:
        page.goto(site.page_with(f'<script src="http://127.0.0.1:{relay.port}/hanim-live.js"></script>'))
        page.wait_for_function("times.at(-1) - times[0] > 2 && !(times.length = 0)")
        before = relay.bytes_down
        page.wait_for_function("times.at(-1) - times[0] > 3")
        times_s = np.array(page.evaluate("times"))
        assert (np.diff(times_s) > 0).all() and (relay.bytes_down - before) / np.ptp(times_s) < 6000


@pytest.mark.slow
def test_the_script_works_in_firefox(start, site, waving, tmp_path):
    server = start("live", waving, "--loop", "--allow-origin", f"http://localhost:{site.server_port}")
    (profile := tmp_path / "profile").mkdir()
    # Whatever else Firefox would fetch goes to our own site as a proxy, and ends there.
    preferences = {
        "network.proxy.type": 1,
        "network.proxy.failover_direct": "false",
        "network.proxy.allow_bypass": "false",
    }
    preferences |= {"network.dns.forceResolve": '"127.0.0.1"', "network.connectivity-service.enabled": "false"}
    preferences |= {f"network.proxy.{kind}": '"127.0.0.1"' for kind in ("http", "ssl")} | {
        "webgl.force-enabled": "true"
    }
    preferences |= {f"network.proxy.{kind}_port": site.server_port for kind in ("http", "ssl")}
    (profile / "user.js").write_text("".join(f'user_pref("{name}", {it});\n' for name, it in preferences.items()))
    address = site.page_with(f'<script src="{server.url}hanim-live.js"></script>')
    display = f":{free_port()}"  # Without a display, Firefox has no WebGL.
    environment = {**os.environ, "HOME": str(tmp_path), "DISPLAY": display}
    with (
        running("Xvfb", display, "-nolisten", "tcp"),
        running("firefox-esr", "--no-remote", "--profile", profile, address, env=environment),
    ):
        assert site.is_waving.wait(120)


@pytest.mark.slow
def test_a_public_page_that_the_browser_keeps_from_this_computer_is_told_the_cure(start, playwright, site, waving):
    server = start("live", waving, "--loop", "--allow-origin", "*")
    site.page_with(f'<script src="hanim-live.js" data-server="{server.url}"></script>')
    origin = f"http://scene.test:{site.server_port}"
    as_if_public = [
        "--host-resolver-rules=MAP scene.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"--ip-address-space-overrides=127.0.0.1:{site.server_port}=public",
        f"--unsafely-treat-insecure-origin-as-secure={origin}",
        "--enable-unsafe-swiftshader",
    ]
    system = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with closing(playwright.chromium.launch(executable_path=system, args=as_if_public)) as browser:
        page = browser.new_page()
        page.goto(origin)
        page.wait_for_function("errors.length || isWaving", timeout=60_000)
        if page.evaluate("isWaving"):
            pytest.skip("needs a Chromium that keeps public pages' websockets from this computer")
        assert "Allow local network access" in page.evaluate("errors[0]")
        page.context.grant_permissions(["local-network-access"])
        page.reload()
        page.wait_for_function("isWaving", timeout=60_000)
