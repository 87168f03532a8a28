"""A stand-in for a webcam: an MJPEG stream on loopback."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


def jpeg_of(picture):
    import cv2

    return cv2.imencode(".jpg", picture)[1].tobytes()


def jpegs_in(video, scale=1.0):
    import cv2

    clip, jpegs = cv2.VideoCapture(str(video)), []
    while (picture := clip.read()[1]) is not None:
        jpegs.append(jpeg_of(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)))
    return jpegs


@contextmanager
def streaming(jpegs, rate_hz=30.0):
    """Loops them by the clock. Its `jpegs` may be changed, and its `state` set to "on", "stalled" or "unplugged"."""
    camera = SimpleNamespace(jpegs=jpegs, state="on", sent=0)

    class Pictures(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(503 if camera.state == "unplugged" else 200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=next")
            self.end_headers()
            with suppress(OSError):
                while camera.state != "unplugged":
                    if camera.state == "on":
                        jpeg = (now := camera.jpegs)[int(time.monotonic() * rate_hz) % len(now)]
                        head = b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
                        self.wfile.write(head + jpeg + b"\r\n")
                        camera.sent += 1
                    time.sleep((1 - time.monotonic() * rate_hz % 1) / rate_hz)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Pictures) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        camera.url = f"http://127.0.0.1:{server.server_port}/video?key=secret"
        try:
            yield camera
        finally:
            camera.state = "unplugged"
            server.shutdown()
