"""The compact pose and the browser's buffer, run in Node.js on a made-up clock."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import stream
from formats.take import read_poses
from hanim_live.sources.opening import DEMO_TAKE
from stream.protocol import PoseMessage

CLIENT = (Path(stream.__file__).parent / "web/client").as_uri()
FRAMING_BYTES = 4 + 22  # Of the websocket and of TLS.


def in_node(code, given):
    if not shutil.which("node"):
        pytest.skip("needs Node.js")
    script = f"""import {{ decode }} from "{CLIENT}/protocol.js"; import {{ Playout }} from "{CLIENT}/playout.js";
        import {{ Delivery }} from "{CLIENT}/delivery.js"; import {{ Meter }} from "{CLIENT}/../page/meter.js";
        import {{ readFileSync }} from "node:fs"; const given = JSON.parse(readFileSync(0, "utf8"));
        console.log(JSON.stringify((() => {{ {code} }})(), (_, it) => (ArrayBuffer.isView(it) ? [...it] : it)));"""
    done = subprocess.run(
        ["node", "--input-type=module", "-e", script], input=json.dumps(given), capture_output=True, text=True
    )
    assert not done.returncode, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def poses():
    """A real dance, with fingers and a face."""
    return [pose for pose in read_poses(DEMO_TAKE) if pose.expressions is not None]


def test_poses_with_fingers_and_a_face_take_under_10_kb_a_second(poses):
    assert 30 * (max(len(PoseMessage(0, pose, False).compact) for pose in poses) + FRAMING_BYTES) < 10_000


def test_the_browser_reads_a_compact_pose_to_within_a_few_millimetres(poses):
    some = poses[::40]
    some[1].contacts = (True, False, *[False] * 8, True)
    messages = [list(PoseMessage(7, pose, True).compact) for pose in some]
    for pose, got in zip(
        some, in_node("return given.map((it) => decode(new Uint8Array(it).buffer));", messages), strict=True
    ):
        joints_m = pose.skeleton.place(np.array(got["translation_m"]), np.reshape(got["rotations"], (-1, 4)))[0]
        misses_m = np.linalg.norm(joints_m - pose.joint_positions_m(), axis=1)
        assert misses_m.max() < 0.004 and misses_m[pose.skeleton.names.index("l_talocrural")] < 0.0004
        assert got["expressions"] == pytest.approx(pose.expressions, abs=0.004)
        assert [got[name] for name in ("frame", "time_s", "mirrored", "all_contacts")] == [
            7,
            pose.time_s,
            True,
            [*pose.contacts],
        ]


def drawn(arrivals_s):
    """Poses at 30 Hz, with the figure at X = time, are drawn at 60 Hz. Gives the time and X of each drawing."""
    code = """const [playout, drawn] = [new Playout(), []];
        for (let [tick, next] = [0, 0]; tick / 60 < given.at(-1) + 1; tick++) {
          for (; given[next] <= tick / 60; next++) {
            const numbers = { translation_m: Float32Array.of(next / 30), rotations: Float32Array.of(0, 0, 0, 1) };
            playout.add({ time_s: next / 30, ...numbers, expressions: null }, given[next]);
          }
          const pose = playout.isIdle ? null : playout.draw(tick / 60);
          if (pose || drawn.length) drawn.push([tick / 60, pose?.translation_m[0] ?? drawn.at(-1)[1]]);
        }
        return drawn;"""
    return np.array(in_node(code, np.maximum.accumulate(arrivals_s).tolist())).T


SENT_S = np.arange(900) / 30


@pytest.mark.parametrize(("jitter_s", "most_lag_s"), [(0.0, 0.06), (0.03, 0.11)])
def test_over_jitter_the_figure_moves_evenly_and_only_as_far_behind_as_it_must(jitter_s, most_lag_s):
    times_s, shown_s = drawn(SENT_S + 0.08 + np.random.default_rng(0).uniform(-jitter_s, jitter_s, len(SENT_S)))
    speeds = np.diff(shown_s[(times_s > 0.5) & (times_s < 30)]) * 60
    assert np.abs(speeds - 1).max() < 0.05
    assert (times_s - shown_s - 0.08)[(times_s > 10) & (times_s < 30)].max() < most_lag_s
    assert shown_s[-1] == pytest.approx(SENT_S[-1])


def test_a_lost_packet_makes_the_figure_wait_but_never_leap_or_go_back():
    times_s, shown_s = drawn(SENT_S + 0.08 + 0.4 * (np.arange(len(SENT_S)) == 150))
    speeds = np.diff(shown_s) * 60
    assert speeds.min() >= 0 and speeds.max() < 1.3
    assert np.interp(28, times_s, times_s - shown_s) < 0.08 + 0.07


def on_this_computer(rate_hz, *, skips=1, smooths=True):
    """Ten seconds of poses, each 30 ms after its picture, reach a page that draws at 60 Hz. The figure is at X = time.

    Gives X at each drawing of the last five seconds, how late it is on average, and the delay that the page reports.
    """
    code = """let [now_s, waiting, shown, timing] = [0, null, null, null];
        Object.defineProperty(globalThis, "performance", { value: { now: () => 1000 * now_s } });
        globalThis.requestAnimationFrame = (draw) => ((waiting = draw), 1);
        globalThis.cancelAnimationFrame = () => (waiting = null);
        const [meter, drawn] = [new Meter((it) => (timing = it)), []];
        const delivery = new Delivery((pose) => (shown = pose), given.smooths);
        for (let [tick, frame] = [0, 0]; tick < 600; tick++) {
          for (let time_s; (now_s = (time_s = frame / given.rate_hz) + 0.03) <= tick / 60; frame += given.skips) {
            const data = new DataView(new ArrayBuffer(44));
            data.setUint8(0, 1), data.setUint16(2, 1, true), data.setUint32(4, frame, true);
            data.setFloat64(8, time_s, true), data.setFloat32(16, time_s, true), data.setFloat32(40, 1, true);
            delivery.take(data.buffer, (pose) => meter.addPose(pose));
            meter.addSensor({ frame, captured_unix_s: 1000 + time_s });
          }
          now_s = tick / 60;
          const draw = waiting;
          waiting = null;
          draw?.(1000 * now_s);
          if (shown) meter.addDrawn(shown, 1000 + now_s);
          if (tick >= 300) drawn.push(shown.translation_m[0]);
        }
        return [drawn, timing.delay_s];"""
    shown_s, reported_s = in_node(code, {"rate_hz": rate_hz, "skips": skips, "smooths": smooths})
    return np.array(shown_s), np.mean(np.arange(300, 600) / 60 - shown_s), reported_s


def test_15_poses_a_second_are_drawn_evenly_at_60_and_the_page_reports_the_delay_of_that():
    shown_s, late_s, reported_s = on_this_computer(15)
    assert np.abs(np.diff(shown_s) * 60 - 1).max() < 0.05
    assert late_s < 0.03 + 1 / 15 + 0.03
    assert reported_s == pytest.approx(late_s, abs=0.01)


@pytest.mark.parametrize(("rate_hz", "how"), [(30, {}), (30, {"skips": 3}), (15, {"smooths": False})])
def test_a_quick_source_a_busy_page_and_the_embedding_script_get_each_pose_at_once(rate_hz, how):
    shown_s, _, reported_s = on_this_computer(rate_hz, **how)
    assert shown_s * rate_hz == pytest.approx(np.round(shown_s * rate_hz), abs=1e-3)
    assert 0.03 <= reported_s <= 0.03 + 1 / 60
