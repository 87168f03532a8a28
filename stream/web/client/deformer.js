/** Moves the points of one Coordinate node by its displacers and, if it is the skin, by the joints. */

const CELLS = 12; // The top three rows of a matrix.

/**
 * A geometry that draws the points, with the buffers that X3DOM takes its vertices from.
 * @typedef {object} Surface
 * @property {X3DNode} geometry
 * @property {Mesh} mesh
 * @property {Uint32Array} sources The point behind each vertex.
 * @property {Float32Array} positions
 * @property {Float32Array} normals
 * @property {Float32Array} restNormals
 */

/** @type {WeakMap<X3DNode, Surface>} A mesh that we have bent no longer tells its rest shape. */
const surfaces = new WeakMap();

export class Deformer {
  #coordinate;
  #displacers;
  #rest;
  #displaced;
  #moved;
  #influences;
  /** The blend of joints' matrices for each point. */
  #blends;
  #boneCells;
  /** @type {number[] | null} */
  #weights = null;
  /** @type {Surface[]} */
  #surfaces = [];
  /** @type {X3DNode[]} Geometries whose vertices cannot be traced to points. X3DOM rebuilds these itself, slowly. */
  #others = [];

  /**
   * @param {X3DNode} coordinate Its own `point` field keeps the rest shape.
   * @param {X3DNode[]} displacers
   * @param {X3DNode[]} bones Empty unless this is the skin.
   */
  constructor(coordinate, displacers, bones) {
    this.#coordinate = coordinate;
    this.#displacers = displacers;
    /** @type {Vector[]} X3DOM pads some point lists with plain numbers. */
    const points = coordinate._vf.point;
    this.#rest = Float32Array.from(points.flatMap(({ x = 0, y = 0, z = 0 }) => [x, y, z]));
    this.#displaced = this.#rest.slice();
    this.isSkin = bones.some((bone) => bone._vf.skinCoordIndex?.length);
    this.#moved = this.isSkin ? this.#rest.slice() : this.#displaced;
    this.#influences = influencesOf(this.isSkin ? points.length : 0, bones);
    this.#blends = new Float32Array(this.isSkin ? CELLS * points.length : 0);
    this.#boneCells = new Float64Array(CELLS * bones.length);
    for (const geometry of new Set(coordinate._parentNodes)) {
      const surface = geometry._mesh && surfaceOf(geometry, geometry._mesh, this.#rest);
      if (surface) this.#surfaces.push(surface);
      else if (geometry._mesh) this.#others.push(geometry);
    }
  }

  /** Takes in the displacers' weights, and tells whether they have changed. */
  displace() {
    if (this.#weights?.every((weight, index) => weight === this.#displacers[index]._vf.weight)) return false;
    this.#weights = this.#displacers.map((displacer) => displacer._vf.weight);
    const points = this.#displaced;
    points.set(this.#rest);
    for (const displacer of this.#displacers) {
      const { weight, coordIndex, displacements } = displacer._vf;
      if (!weight || !displacements.length) continue;
      for (let index = 0; index < coordIndex.length; index++) {
        const at = 3 * coordIndex[index];
        const { x, y, z } = displacements[index % displacements.length];
        points[at] += weight * x;
        points[at + 1] += weight * y;
        points[at + 2] += weight * z;
      }
    }
    return true;
  }

  /** @param {Matrix[]} matrices From each bone's space to the humanoid's. */
  deform(matrices) {
    if (this.isSkin) this.#skin(matrices);
    for (const surface of this.#surfaces) {
      const { geometry, mesh, positions, normals } = surface;
      gather(surface, this.#moved);
      if (this.isSkin) turnNormals(surface, this.#blends);
      [mesh._positions[0], mesh._normals[0]] = [positions, normals];
      geometry.invalidateVolume();
      for (const shape of geometry._parentNodes) {
        shape._dirty.positions = shape._dirty.normals = true;
        shape.invalidateVolume();
      }
    }
    if (this.#others.length) this.#rebuildOthers();
  }

  /** @param {Matrix[]} matrices */
  #skin(matrices) {
    const [cells, blends, from, to] = [this.#boneCells, this.#blends, this.#displaced, this.#moved];
    matrices.forEach((m, bone) =>
      cells.set([m._00, m._01, m._02, m._03, m._10, m._11, m._12, m._13, m._20, m._21, m._22, m._23], CELLS * bone),
    );
    const { ends, bones, weights } = this.#influences;
    for (let point = 0, next = 0; point < ends.length; point++) {
      // One row at a time, so that the sums stay in registers.
      const x = from[3 * point], y = from[3 * point + 1], z = from[3 * point + 2], end = ends[point];
      for (let row = 0; row < 3; row++) {
        let a = 0, b = 0, c = 0, d = 0;
        for (let influence = next; influence < end; influence++) {
          const weight = weights[influence], at = CELLS * bones[influence] + 4 * row;
          a += weight * cells[at];
          b += weight * cells[at + 1];
          c += weight * cells[at + 2];
          d += weight * cells[at + 3];
        }
        const at = CELLS * point + 4 * row;
        blends[at] = a;
        blends[at + 1] = b;
        blends[at + 2] = c;
        to[3 * point + row] = a * x + b * y + c * z + d;
      }
      next = end;
    }
  }

  #rebuildOthers() {
    const [fields, moved] = [this.#coordinate._vf, this.#moved];
    /** @type {Vector[]} */
    const rest = fields.point;
    const { MFVec3f, SFVec3f } = x3dom.fields;
    fields.point = new MFVec3f(Array.from(rest, (_, i) => new SFVec3f(moved[3 * i], moved[3 * i + 1], moved[3 * i + 2])));
    for (const geometry of this.#others) geometry.fieldChanged("coord");
    fields.point = rest;
  }
}

/**
 * Weights are scaled to sum to 1, and a point without any follows the root: else it would stay behind on a walk.
 * @param {number} pointCount
 * @param {X3DNode[]} nodes
 * @returns {{ends: Uint32Array, bones: Uint32Array, weights: Float32Array}} Influences by point, and where each's end.
 */
function influencesOf(pointCount, nodes) {
  /** @type {{bone: number, weight: number}[][]} */
  const byPoint = Array.from({ length: pointCount }, () => []);
  nodes.forEach(({ _vf: { skinCoordIndex = [], skinCoordWeight = [] } }, bone) => {
    for (let index = 0; index < skinCoordIndex.length; index++) {
      const weight = skinCoordWeight[Math.min(index, skinCoordWeight.length - 1)] ?? 1;
      if (weight > 0) byPoint[skinCoordIndex[index]]?.push({ bone, weight });
    }
  });
  const root = nodes.findIndex((node) => node._vf.skinCoordIndex);
  let count = 0;
  const ends = Uint32Array.from(byPoint, (influences) => {
    if (!influences.length) influences.push({ bone: root, weight: 1 });
    const total = influences.reduce((sum, { weight }) => sum + weight, 0);
    for (const influence of influences) influence.weight /= total;
    return (count += influences.length);
  });
  const all = byPoint.flat();
  return { ends, bones: Uint32Array.from(all, ({ bone }) => bone), weights: Float32Array.from(all, ({ weight }) => weight) };
}

/**
 * @param {X3DNode} geometry
 * @param {Mesh} mesh
 * @param {Float32Array} rest
 * @returns {Surface | undefined} Nothing if the mesh's vertices turn out not to be the points that they should be.
 */
function surfaceOf(geometry, mesh, rest) {
  const known = surfaces.get(geometry);
  if (known?.positions === mesh._positions[0]) return known;
  const positions = Float32Array.from(mesh._positions[0], (value) => value ?? 0);
  const count = positions.length / 3;
  const listed = mesh._multiIndIndices;
  const sources = Uint32Array.from({ length: count }, (_, vertex) => (listed?.length === count ? listed[vertex] : vertex));
  const isTraced = positions.every((value, at) => value === rest[3 * sources[Math.floor(at / 3)] + (at % 3)]);
  if (!isTraced || mesh._positions.length > 1) return undefined;
  // X3DOM copies the indices again with every change of the positions, which is far quicker from a typed array.
  if (mesh._indices[0].length) mesh._indices[0] = Uint32Array.from(mesh._indices[0]);
  const normals = Float32Array.from(mesh._normals[0]);
  const surface = { geometry, mesh, sources, positions, normals, restNormals: normals.slice() };
  surfaces.set(geometry, surface);
  return surface;
}

/**
 * @param {Surface} surface
 * @param {Float32Array} points
 */
function gather({ sources, positions }, points) {
  for (let vertex = 0; vertex < sources.length; vertex++) {
    const from = 3 * sources[vertex], to = 3 * vertex;
    positions[to] = points[from];
    positions[to + 1] = points[from + 1];
    positions[to + 2] = points[from + 2];
  }
}

/**
 * X3DOM's shaders bring normals back to unit length.
 * @param {Surface} surface
 * @param {Float32Array} blends
 */
function turnNormals({ sources, normals, restNormals }, blends) {
  const count = Math.min(sources.length, normals.length / 3);
  for (let vertex = 0; vertex < count; vertex++) {
    const at = CELLS * sources[vertex], to = 3 * vertex;
    const x = restNormals[to], y = restNormals[to + 1], z = restNormals[to + 2];
    normals[to] = blends[at] * x + blends[at + 1] * y + blends[at + 2] * z;
    normals[to + 1] = blends[at + 4] * x + blends[at + 5] * y + blends[at + 6] * z;
    normals[to + 2] = blends[at + 8] * x + blends[at + 9] * y + blends[at + 10] * z;
  }
}
