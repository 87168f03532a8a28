/** Affine matrices as the 12 cells of their top three rows. Results go into the first argument, to spare the heap. */

/** @typedef {Float32Array | Float64Array} Cells */

export const CELLS = 12;
export const IDENTITY = Float64Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0);

/**
 * @param {Cells} all
 * @returns {Cells[]} A view of each matrix in it.
 */
export function split(all) {
  return Array.from({ length: all.length / CELLS }, (_, index) => all.subarray(CELLS * index, CELLS * (index + 1)));
}

/**
 * @param {Cells} out
 * @param {Matrix} m
 */
export function copy(out, m) {
  out.set([m._00, m._01, m._02, m._03, m._10, m._11, m._12, m._13, m._20, m._21, m._22, m._23]);
  return out;
}

/**
 * @param {Cells} out It may be `outer`, but not `inner`.
 * @param {Cells} outer
 * @param {Cells} inner
 */
export function multiply(out, outer, inner) {
  for (let row = 0; row < CELLS; row += 4) {
    const a = outer[row], b = outer[row + 1], c = outer[row + 2], d = outer[row + 3];
    for (let column = 0; column < 4; column++) out[row + column] = a * inner[column] + b * inner[4 + column] + c * inner[8 + column];
    out[row + 3] += d;
  }
}

/**
 * @param {Cells} out Not `m`.
 * @param {Cells} m
 * @returns {number} The determinant of `m`.
 */
export function invert(out, m) {
  for (let row = 0; row < 3; row++) {
    for (let column = 0; column < 3; column++) {
      const a = 4 * ((column + 1) % 3), b = 4 * ((column + 2) % 3), c = (row + 1) % 3, d = (row + 2) % 3;
      out[4 * row + column] = m[a + c] * m[b + d] - m[a + d] * m[b + c];
    }
  }
  const determinant = m[0] * out[0] + m[1] * out[4] + m[2] * out[8];
  for (let row = 0; row < CELLS; row += 4) {
    for (let column = 0; column < 3; column++) out[row + column] /= determinant;
    out[row + 3] = -(out[row] * m[3] + out[row + 1] * m[7] + out[row + 2] * m[11]);
  }
  return determinant;
}

/**
 * @param {Cells} m
 * @param {Vector} vector
 * @param {0 | 1} isPoint A direction is not moved.
 */
export function apply(m, { x, y, z }, isPoint = 1) {
  return new x3dom.fields.SFVec3f(
    m[0] * x + m[1] * y + m[2] * z + m[3] * isPoint,
    m[4] * x + m[5] * y + m[6] * z + m[7] * isPoint,
    m[8] * x + m[9] * y + m[10] * z + m[11] * isPoint,
  );
}

/**
 * @param {Cells} out
 * @param {number[]} turn x, y, z, w, of any length.
 * @param {Vector} center It stays where it is.
 */
export function turning(out, [x, y, z, w], center) {
  const s = 2 / (x * x + y * y + z * z + w * w);
  out.set([
    1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), 0,
    s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), 0,
    s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), 0,
  ]);
  const moved = apply(out, center);
  [out[3], out[7], out[11]] = [center.x - moved.x, center.y - moved.y, center.z - moved.z];
  return out;
}
