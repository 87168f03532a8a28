/** Orbit controls for pointer, wheel and keys. X3DOM's own cannot orbit by keyboard, nor follow a moving figure. */

import { isTaken } from "./dom.js";
/** @import { Actor } from "./actor.js" */
/** @import { Shot } from "./framing.js" */

const PITCH_RANGE_RAD = [-0.15, 1.5];
// As shares of the shot's own distance.
const DISTANCE_RANGE = [0.12, 6];
const LIFT_RANGE = [-0.35, 0.35];
const DEPTH_RANGE = [0.01, 40];
const TURN_RAD_PER_PX = 0.007;
const LIFT_PER_PX = 0.001; // As a share of the distance.
const ZOOM_PER_PX = 0.001;
const KEY_STEP_PX = 15;
const KEY_ZOOM = 1.12;
const FIELD_OF_VIEW_RAD = 0.6; // The viewpoint's, from top to bottom.
const BESIDE = 0.17; // What is kept in view beside each of several subjects, as a share of the shot's distance.
const CLOSING_IN = 0.02; // Of the room that is no longer needed, at each pose.
const SETTLED_M = 0.0005;

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** @type {Record<string, number | undefined>} */
const ZOOMS = { "+": 1 / KEY_ZOOM, "=": 1 / KEY_ZOOM, "-": KEY_ZOOM };

export class Orbit {
  /** @type {Shot} */
  #shot = { distance_m: 4.4, pitch_rad: 0.14, leash: 0, subject: () => undefined };
  #view = { heading_rad: 0, pitch_rad: this.#shot.pitch_rad, distance_m: this.#shot.distance_m, lift_m: 0 };
  #target = { x: 0, y: 1, z: 0 };
  #room_m = 0; // How much farther the view stands, to hold everybody.
  #surface;
  #viewpoint;
  #onStage;

  /**
   * @param {HTMLElement} surface
   * @param {X3DElement} viewpoint
   * @param {() => Actor[]} onStage
   */
  constructor(surface, viewpoint, onStage) {
    this.#surface = surface;
    this.#viewpoint = viewpoint;
    this.#onStage = onStage;
    surface.addEventListener("pointerdown", (event) => surface.setPointerCapture(event.pointerId));
    surface.addEventListener("pointermove", (event) => {
      if (surface.hasPointerCapture(event.pointerId)) this.#drag(event.movementX, event.movementY, event.shiftKey);
    });
    surface.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        this.#zoom(Math.exp(ZOOM_PER_PX * event.deltaY));
      },
      { passive: false },
    );
    addEventListener("keydown", (event) => {
      const [arrow, zoom] = [ARROWS[event.key], ZOOMS[event.key]];
      if (isTaken(event) || !(arrow || zoom)) return;
      event.preventDefault();
      if (arrow) this.#drag(KEY_STEP_PX * arrow[0], KEY_STEP_PX * arrow[1], event.shiftKey);
      if (zoom) this.#zoom(zoom);
    });
    this.#aim();
  }

  /** @param {Shot} shot */
  frame(shot) {
    this.#shot = shot;
    this.reset();
  }

  reset() {
    const { pitch_rad, distance_m } = this.#shot;
    const subjects = this.#subjects();
    this.#view = { heading_rad: 0, pitch_rad, distance_m, lift_m: 0 };
    this.#target = middleOf(subjects) ?? this.#target;
    this.#room_m = this.#roomFor(subjects);
    this.#aim();
  }

  /** Keeps the subjects in view, and stays still while their middle is near. */
  follow() {
    const { x, y, z } = this.#target;
    const subjects = this.#subjects();
    const subject = middleOf(subjects) ?? this.#target;
    const [dx, dy, dz] = [subject.x - x, subject.y - y, subject.z - z];
    const pull = 1 - (this.#shot.leash * this.#view.distance_m) / Math.hypot(dx, dy, dz);
    if (pull > 0) this.#target = { x: x + pull * dx, y: y + pull * dy, z: z + pull * dz };
    const rise_m = (this.#shot.settling ?? 0) * (subject.y - this.#target.y);
    const settles = Math.abs(rise_m) > SETTLED_M;
    if (settles) this.#target.y += rise_m;
    this.#room_m = Math.max(this.#roomFor(subjects), this.#room_m * (1 - CLOSING_IN));
    if (pull > 0 || settles || this.#room_m) this.#aim();
  }

  #subjects() {
    return this.#onStage().flatMap((actor) => this.#shot.subject(actor) ?? []);
  }

  /** @param {Vector[]} subjects */
  #roomFor(subjects) {
    if (subjects.length < 2) return 0;
    const { distance_m } = this.#shot;
    const [sine, cosine] = [Math.sin(this.#view.heading_rad), Math.cos(this.#view.heading_rad)];
    const widening = Math.tan(FIELD_OF_VIEW_RAD / 2) * (this.#surface.clientWidth / this.#surface.clientHeight || 1);
    const rooms_m = subjects.map(({ x, z }) => {
      const [dx, dz] = [x - this.#target.x, z - this.#target.z];
      const [aside_m, nearer_m] = [Math.abs(dx * cosine - dz * sine), dx * sine + dz * cosine];
      return nearer_m + Math.max(0, (aside_m + BESIDE * distance_m) / widening - distance_m);
    });
    return Math.max(0, ...rooms_m);
  }

  /**
   * @param {number} right_px
   * @param {number} down_px
   * @param {boolean} lifts Whether to raise the view instead of turning it.
   */
  #drag(right_px, down_px, lifts) {
    const view = this.#view;
    if (lifts) {
      view.lift_m = clamp(view.lift_m + LIFT_PER_PX * view.distance_m * down_px, this.#metres(LIFT_RANGE));
    } else {
      view.heading_rad -= TURN_RAD_PER_PX * right_px;
      view.pitch_rad = clamp(view.pitch_rad + TURN_RAD_PER_PX * down_px, PITCH_RANGE_RAD);
    }
    this.#aim();
  }

  /** @param {number} factor */
  #zoom(factor) {
    this.#view.distance_m = clamp(this.#view.distance_m * factor, this.#metres(DISTANCE_RANGE));
    this.#aim();
  }

  /** @param {number[]} shares */
  #metres(shares) {
    return shares.map((share) => share * this.#shot.distance_m);
  }

  #aim() {
    const { Quaternion, SFVec3f } = x3dom.fields;
    const { heading_rad, pitch_rad, lift_m } = this.#view;
    const distance_m = this.#view.distance_m * (1 + this.#room_m / this.#shot.distance_m);
    const reach_m = distance_m * Math.cos(pitch_rad);
    const eye = new SFVec3f(
      this.#target.x + reach_m * Math.sin(heading_rad),
      this.#target.y + lift_m + distance_m * Math.sin(pitch_rad),
      this.#target.z + reach_m * Math.cos(heading_rad),
    );
    const heading = Quaternion.axisAngle(new SFVec3f(0, 1, 0), heading_rad);
    const [near_m, far_m] = this.#metres(DEPTH_RANGE);
    this.#viewpoint.setFieldValue("zNear", near_m);
    this.#viewpoint.setFieldValue("zFar", far_m);
    this.#viewpoint.setFieldValue("position", eye);
    this.#viewpoint.setFieldValue("orientation", heading.multiply(Quaternion.axisAngle(new SFVec3f(1, 0, 0), -pitch_rad)));
  }
}

/** @param {Vector[]} points */
function middleOf(points) {
  /** @param {"x" | "y" | "z"} axis */
  const along = (axis) => (Math.min(...points.map((point) => point[axis])) + Math.max(...points.map((point) => point[axis]))) / 2;
  return points.length ? { x: along("x"), y: along("y"), z: along("z") } : undefined;
}

/**
 * @param {number} value
 * @param {number[]} range
 */
function clamp(value, [low, high]) {
  return Math.min(high, Math.max(low, value));
}
