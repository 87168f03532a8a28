"""Sources that push frames at us: the network inputs, and Kinects on this computer."""

import math
import threading
import time
from collections.abc import Callable, Generator
from dataclasses import replace

from capture.bodies import SensorFrame
from capture.frame import Frame
from capture.network.address import Address, parse_address
from capture.network.bones import Bones
from capture.network.gate import Gate
from capture.network.inbox import Arrival, Inbox
from capture.network.joints import JsonJoints, OscJoints
from capture.network.kinect_devices import DEVICES, DeviceReader
from capture.network.mocopi import Mocopi
from capture.network.pose_frames import PoseFrame
from capture.network.poser import Poser
from capture.network.udp import UdpListener
from capture.network.vmc import Vmc
from capture.network.websocket import WebsocketListener
from capture.pace import RateMeter
from capture.people.places import Cast
from capture.tracking import Tracking
from humanoid.leaving_out import FINGER_JOINTS

POLL_S = 0.25
LOST_AFTER_S = 1.0
NOTE_INTERVAL_S = 1.0
SAYING_INTERVAL_S = 10.0

_LABELS = {"ws": "Websocket", "osc": "OSC", "vmc": "VMC", "mocopi": "mocopi"}
_LABELS |= {"kinect-v2": "Kinect v2", "azure-kinect": "Azure Kinect"}


class Feed:
    def __init__(self, source: str, tracking: Tracking, closed: threading.Event, say: Callable[[str], None]) -> None:
        """Opens the source now, or raises HanimLiveError. `say` hears where it listens, and of drops now and then."""
        self._tracking, self._closed, self._say = tracking, closed, say
        self._inbox, self._meter, self._cast, self._poser = Inbox(), RateMeter(), Cast(tracking.people), Poser()
        self._said, self._said_at_s, self._noted_at_s = "", -math.inf, -math.inf
        self.notes: tuple[str, ...] = ()
        self.address: Address | None = None
        self._reader: DeviceReader | UdpListener | WebsocketListener
        if source.lower() in DEVICES:
            self._reader, self.label = DeviceReader(source.lower(), self._inbox), _LABELS[source.lower()]
        else:
            address = parse_address(source)
            self._reader = listener = _listen(address, self._inbox)
            self.address = replace(address, port=listener.port)
            self.label = f"{_LABELS[address.scheme]} on port {listener.port}"
            say(_listening_line(self.address))

    def frames(self) -> Generator[Frame | PoseFrame | None]:
        began_s, heard_at_s = None, time.perf_counter()
        while not self._closed.is_set():
            arrival = self._inbox.take(POLL_S)
            self._take_note(is_waiting=began_s is None and arrival is None)
            if arrival:
                began_s, heard_at_s = arrival.frame.time_s if began_s is None else began_s, arrival.at_s
                yield self._frame(arrival, arrival.frame.time_s - began_s)
            elif time.perf_counter() - heard_at_s > LOST_AFTER_S:
                yield None

    def close(self) -> None:
        self._reader.close()
        self._say_drops()

    def _frame(self, arrival: Arrival, time_s: float) -> Frame | PoseFrame:
        sent = arrival.frame._replace(time_s=time_s)
        return self._observed(sent, arrival.at_s) if isinstance(sent, SensorFrame) else self._posed(sent, arrival.at_s)

    def _observed(self, sent: SensorFrame, at_s: float) -> Frame:
        first, *others = self._cast.observe(sent)
        return Frame(first, None, at_s, self._meter.count({"body": 1}, sent.time_s), others=tuple(others))

    def _posed(self, sent: Bones, at_s: float) -> PoseFrame:
        body = {name: bone for name, bone in sent.by_joint.items() if name not in FINGER_JOINTS}
        sent = sent._replace(
            by_joint=sent.by_joint if self._tracking.hands else body,
            expressions=sent.expressions if self._tracking.face else None,
        )
        has_part = {"body": True, "hands": len(sent.by_joint) > len(body), "face": sent.expressions is not None}
        running = self._meter.count({part: 1 for part, is_there in has_part.items() if is_there}, sent.time_s)
        return PoseFrame(self._poser.pose(sent), at_s, running)

    def _take_note(self, *, is_waiting: bool) -> None:
        now_s = time.perf_counter()
        if now_s >= self._noted_at_s + NOTE_INTERVAL_S:
            waiting = f"Nothing has come yet. {_listening_line(self.address)}" if is_waiting and self.address else ""
            self.notes, self._noted_at_s = tuple(filter(None, [waiting, self._inbox.drops()])), now_s
        if now_s >= self._said_at_s + SAYING_INTERVAL_S:
            self._say_drops()

    def _say_drops(self) -> None:
        if (line := self._inbox.drops()) != self._said:
            self._said, self._said_at_s = line, time.perf_counter()
            self._say(line)


def _listening_line(address: Address) -> str:
    reach = f" for this computer alone. To let others send, use {address.scheme}://0.0.0.0:{address.port}"
    return f"Listening on {address}{reach if address.host.is_loopback else ''}"


def _listen(address: Address, inbox: Inbox) -> UdpListener | WebsocketListener:
    if address.scheme == "ws":
        return WebsocketListener(address, Gate(JsonJoints(), inbox))
    decoders = {"osc": OscJoints(address), "vmc": Vmc(), "mocopi": Mocopi()}
    return UdpListener(address, Gate(decoders[address.scheme], inbox))
