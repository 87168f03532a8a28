"""The links that our own page offers for other devices, with their QR codes."""

from stream.hosting import Hosting, is_loopback
from stream.tokens import Right


def camera_link(hosting: Hosting | None, port: int, number: int, root: str | None = None) -> str:
    page = hosting.link(Right.CAMERA, port, root) if hosting else f"http://127.0.0.1:{port}/camera.html"
    return page if number == 1 else f"{page}?number={number}"


def links(hosting: Hosting | None, port: int, phones: list[int], root: str | None) -> dict[str, object]:
    """`phones` are the numbers of those that the source can use."""
    if not hosting:
        cameras = [{"number": number, "url": f"camera.html?number={number}", "qr": None} for number in phones]
        return {"cameras": cameras, "watch": None, "watch_here": "./", "is_reachable": False}
    return {
        "cameras": [{"number": number, **_with_code(camera_link(hosting, port, number, root))} for number in phones],
        "watch": _with_code(hosting.link(Right.WATCH, port, root)),
        "watch_here": f"../{hosting.tokens[Right.WATCH]}/",
        "is_reachable": bool(hosting.public_url) or not is_loopback(hosting.reached_at),
    }


def _with_code(url: str) -> dict[str, str]:
    import segno

    return {"url": url, "qr": segno.make_qr(url).svg_data_uri(light="white", omitsize=True)}
