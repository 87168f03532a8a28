/** The messages of the wire protocol, as docs/protocol.md describes them. */

/**
 * @typedef {{names: string[], parents: number[], centers_m: number[][]}} Skeleton
 * @typedef {Skeleton & Record<"llimit" | "ulimit" | "stiffness", (number[] | null)[]> & FaceDescription & {followers: string[]}} Description
 * @typedef {Record<string, string | Record<string, number> | null>} FaceMap
 * @typedef {{displacers: string[], bare_joints: string[], face_map: FaceMap}} FaceDescription
 * @typedef {{expressions: string[], displacers: Record<string, Record<string, number>>, unmatched: string[]}} Face
 * @typedef {{id: string, name: string, built_in: boolean, notes: string[]}} ServedFigure
 * @typedef {{type: "hello", protocol: number, skeleton: Skeleton, unmatched: string[], face: Face, figure: ServedFigure | null}} Hello
 * @typedef {"starting" | "compiling" | "no_person" | "tracking" | "source_lost" | "ended"} SourceState
 * @typedef {{type: "status", state: SourceState, source: string, mirror: boolean, running: Record<string, number | undefined>, notes: string[], camera: number | null, layers: Record<string, string | undefined>, people: number[], can_follow: boolean}} Status
 * @typedef {{type: "cameras", available: {number: number, name: string}[], is_default: boolean}} Cameras
 * @typedef {{name: string, duration_s: number, is_interrupted?: boolean}} Take
 * @typedef {{type: "error", message: string}} Refusal
 * @typedef {Hello | Pose | Status | Cameras | Recorder | Sensor | Refusal} Message
 *
 * @typedef {{type: "set_mirror", on: boolean}
 *   | {type: "start_recording", countdown_s: number}
 *   | {type: "stop_recording"}
 *   | {type: "set_camera", number: number}
 *   | {type: "set_layer", part: string, behaviour: string | null}
 *   | {type: "follow", across: number, down: number}
 *   | {type: "list_cameras"}
 *   | {type: "revoke", right: string}
 *   | {type: "reset_figure"}
 *   | {type: "describe_figure", skeleton: Description}
 *   | {type: "next", topic: string}} Command
 */

/**
 * @typedef {object} Pose
 * @property {"pose"} type
 * @property {number} frame
 * @property {number} time_s
 * @property {boolean} measured
 * @property {boolean[]} contacts The soles.
 * @property {boolean[]} all_contacts In the order of `CONTACTS`.
 * @property {boolean} mirrored
 * @property {Float32Array} translation_m
 * @property {Float32Array} rotations x, y, z, w for each joint.
 * @property {Float32Array | null} expressions In the order of the greeting. Null without a face.
 */

/**
 * @typedef {object} Recorder
 * @property {"recorder"} type
 * @property {number | null} countdown_s
 * @property {Take | null} recording
 * @property {Take[]} takes
 * @property {string | null} problem
 */

/**
 * @typedef {object} Sensor
 * @property {"sensor"} type
 * @property {number} frame
 * @property {number} captured_unix_s
 * @property {[number, number] | null} size_px
 * @property {string[]} names
 * @property {[number, number][]} bones
 * @property {Sighting[]} people One for each place.
 * @property {Uint8Array<ArrayBuffer>} jpeg Empty if the source has no picture.
 */

/**
 * @typedef {object} Sighting
 * @property {(number | null)[][]} points x, y, z, confidence, u, v for each name.
 * @property {((number | null)[][] | null)[]} hands_px u, v for the points of the left and the right hand.
 */

const POSE_KIND = 1;
const SENSOR_KIND = 2;
const COMPACT_KIND = 3;
const [STEPS_RAD, EXPRESSION_STEPS, EXPRESSIONS_TOGETHER] = [[2 ** -12, 2 ** -9, 2 ** -6], 127, 4];
const [MEASURED, MIRRORED, HAS_FACE, RESTS] = [1, 8, 16, 32];
const EXPRESSION_COUNT = 52;
export const CONTACTS = "l_sole r_sole l_knee r_knee l_hand r_hand l_elbow r_elbow seat back head".split(" ");

/**
 * @param {string | ArrayBuffer} data
 * @returns {Message | null} Null for a kind of binary message that this version does not know.
 */
export function decode(data) {
  if (typeof data === "string") return JSON.parse(data);
  const header = new DataView(data);
  switch (header.getUint8(0)) {
    case POSE_KIND: {
      const [flags, joints] = [header.getUint8(1), header.getUint16(2, true)];
      const end = 28 + 16 * joints;
      const expressions = flags & HAS_FACE ? new Float32Array(data, end, EXPRESSION_COUNT) : null;
      const held = flags & RESTS ? header.getUint32(end + (expressions?.byteLength ?? 0), true) : (flags >> 1) & 3;
      return poseOf(header, held, new Float32Array(data, 28, 4 * joints), expressions);
    }
    case COMPACT_KIND:
      return unpacked(header);
    case SENSOR_KIND: {
      const text = new Uint8Array(data, 8, header.getUint32(4, true));
      return { ...JSON.parse(new TextDecoder().decode(text)), jpeg: new Uint8Array(data, 8 + text.length) };
    }
    default:
      return null;
  }
}

/**
 * Whether the server has sent it as it does across a network.
 * @param {string | ArrayBuffer} data
 */
export function isCompact(data) {
  return typeof data !== "string" && new Uint8Array(data)[0] === COMPACT_KIND;
}

/**
 * @param {DataView} header Both binary forms begin alike.
 * @param {number} held A bit for each contact.
 * @param {Float32Array} rotations
 * @param {Float32Array | null} expressions
 * @returns {Pose}
 */
function poseOf(header, held, rotations, expressions) {
  const all_contacts = CONTACTS.map((_, bit) => Boolean((held >> bit) & 1));
  return {
    type: "pose",
    measured: Boolean(header.getUint8(1) & MEASURED),
    contacts: all_contacts.slice(0, 2),
    all_contacts,
    mirrored: Boolean(header.getUint8(1) & MIRRORED),
    frame: header.getUint32(4, true),
    time_s: header.getFloat64(8, true),
    translation_m: new Float32Array(header.buffer, 16, 3),
    rotations,
    expressions,
  };
}

/** @param {DataView} header */
function unpacked(header) {
  const bytes = new Uint8Array(header.buffer, 30);
  let at = 0;
  const read = (/** @type {number} */ width) => {
    const [byte, bit] = [at >> 3, at & 7];
    at += width;
    return ((bytes[byte] | (bytes[byte + 1] << 8) | (bytes[byte + 2] << 16)) >> bit) & ((1 << width) - 1);
  };
  const group = (/** @type {number} */ count) => {
    const width = read(4);
    return Array.from({ length: count }, () => read(width));
  };
  const rotations = new Float32Array(4 * header.getUint16(2, true));
  for (let joint = 0; joint < rotations.length; joint += 4) {
    const steps = group(3).map((number) => (number & 1 ? -(number + 1) / 2 : number / 2));
    const length = Math.hypot(...steps);
    const half_rad = length && (length * STEPS_RAD[read(2)]) / 2;
    rotations.set([...steps.map((part) => (part * Math.sin(half_rad)) / (length || 1)), Math.cos(half_rad)], joint);
  }
  const weights = () => Array.from({ length: EXPRESSION_COUNT / EXPRESSIONS_TOGETHER }, () => group(EXPRESSIONS_TOGETHER)).flat();
  const expressions = header.getUint8(1) & HAS_FACE ? Float32Array.from(weights(), (steps) => steps / EXPRESSION_STEPS) : null;
  return poseOf(header, header.getUint16(28, true), rotations, expressions);
}
