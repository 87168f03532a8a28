/** Joins the connection, the state and the views. */

import { Connection, socketAddress } from "../client/connection.js";
import { mountBroadcast } from "./broadcast.js";
import { mountCameras } from "./cameras.js";
import { bindShortcuts } from "./dom.js";
import { mountFigures } from "./figures.js";
import { mountFollowing } from "./following.js";
import { mountLayers } from "./layers.js";
import { Meter } from "./meter.js";
import { followOthers } from "./people.js";
import { mountRecorder } from "./recorder.js";
import { mountResting } from "./resting.js";
import { mountSensor } from "./sensor.js";
import { isBroadcast } from "./settings.js";
import { mountSharing } from "./sharing.js";
import { mountStage } from "./stage.js";
import { state, update } from "./state.js";
import { mountStatus } from "./status.js";
import { mountTakes } from "./takes.js";

const meter = new Meter((timing) => update({ timing }));

// A broadcast is never sent the camera's picture.
const topics = isBroadcast ? ["pose", "status"] : ["pose", "status", "recorder", "sensor", "cameras"];

const address = socketAddress("ws");
const connection = new Connection(address, topics, {
  smoothsSlowSource: true,
  onArrival(message) {
    if (message.type === "pose") meter.addPose(message);
    if (message.type === "sensor") meter.addSensor(message);
  },
  onMessage(message) {
    switch (message.type) {
      case "hello":
        return update({ link: "open", hello: message, pose: null, sensor: null, problem: null });
      case "pose":
        return update({ pose: message });
      case "status":
        return update({ people: message.people, status: isBroadcast ? null : message });
      case "recorder":
        return update({ recorder: message });
      case "cameras":
        return update({ cameras: message });
      case "sensor":
        return update({ sensor: message });
      case "error":
        return update({ problem: message.message });
    }
  },
  onLost(isRevoked) {
    meter.reset();
    update({ link: isRevoked ? "revoked" : "lost", status: null, recorder: null, cameras: null, timing: null });
  },
});

followOthers(address);
mountStatus(connection);
mountCameras(connection);
mountBroadcast();
mountSharing(connection);
mountSensor();
mountFollowing(connection);
mountResting();
mountLayers(connection);
mountRecorder(connection);
mountTakes();
mountFigures(connection);
bindShortcuts();
mountStage({ isLive: true, onDrawn: () => state.pose && meter.addDrawn(state.pose, Date.now() / 1000) });
