// The part of X3DOM that we use. It publishes no types of its own.

interface Vector {
  x: number;
  y: number;
  z: number;
}

type Matrix = x3dom.fields.SFMatrix4f;

interface Mesh {
  _positions: ArrayLike<number>[];
  _normals: ArrayLike<number>[];
  _indices: ArrayLike<number>[];
  _multiIndIndices?: number[];
}

interface Drawable {
  shape: X3DNode;
  transform: Matrix;
  sortType: string;
  sortKey: number;
  priority: number;
  zPos: number;
  draw?: (lights: X3DNode[], view: Matrix, projection: Matrix) => void; // Ours.
}

interface DrawableCollection {
  collection: Record<string, Drawable[] | undefined>;
  length: number;
  viewMatrix: Matrix;
}

interface Renderer {
  ctx3d: WebGLRenderingContext;
  stateManager: Record<string, (...values: unknown[]) => void>;
  renderShape(drawable: Drawable, viewarea: unknown, lights: X3DNode[], count: number, view: Matrix, scene: Matrix, light: unknown, projection: Matrix, gl: unknown): void;
}

interface X3DDocument {
  ctx: Renderer;
  downloadCount: number;
  needRender: boolean;
  _scene: X3DNode;
}

interface NameSpace {
  doc: X3DDocument;
  getURL(url?: string): string;
  routeLateRoutes(): void;
  setupTree(element: Element, parent: X3DNode): X3DNode | null;
}

interface X3DNode {
  _DEF: string | null;
  _vf: Record<string, any>; // Values, by field.
  _cf: Record<string, { node?: X3DNode | null; nodes?: X3DNode[] } | undefined>; // Children, by field.
  _childNodes: X3DNode[];
  _parentNodes: X3DNode[];
  _xmlNode: Element;
  _nameSpace: NameSpace | null; // Null once it is removed.
  _trafo?: Matrix;
  _mesh?: Mesh;
  _dirty: Record<string, boolean>;
  _restCoords?: Vector[];
  [addField: `addField_${string}`]: (...values: unknown[]) => void;
  addChild(node: X3DNode, field: string | null): boolean;
  collectDrawableObjects(transform: Matrix, collection: DrawableCollection): unknown;
  fieldChanged(field: string): void;
  getCurrentTransform(): Matrix;
  getNavigationInfo(): X3DNode; // Of a scene.
  getVolume(): x3dom.fields.BoxVolume;
  invalidateVolume(): void;
  nodeChanged(): void;
  postMessage(field: string, value: unknown): void;
  setupRoute(fromField: string, target: X3DNode, toField: string): void;
  tick(time_s: number): boolean;
}

interface X3DNodeType {
  (this: X3DNode, context: unknown): void;
  prototype: X3DNode;
}

interface X3DElement extends HTMLElement {
  setFieldValue(name: string, value: unknown): void;
  _x3domNode: X3DNode;
}

interface Runtime {
  isReady: boolean;
  canvas: { devicePixelRatio: number; _current_dim: number[] };
  exitFrame(): void;
  viewMatrix(): Matrix;
  projectionMatrix(): Matrix;
}

interface X3DRoot extends HTMLElement {
  runtime?: Runtime;
}

declare function defineClass(base: X3DNodeType, construct: (this: X3DNode, context: unknown) => void): X3DNodeType;

declare namespace x3dom {
  const canvases: { doc: X3DDocument | null }[];
  const nodeTypes: Record<string, X3DNodeType>;
  const nodeTypesLC: Record<string, X3DNodeType>;
  function registerNodeType(name: string, component: string, type: X3DNodeType): void;
}

declare namespace x3dom.fields {
  class SFVec3f implements Vector {
    constructor(x: number, y: number, z: number);
    x: number;
    y: number;
    z: number;
    add(other: Vector): SFVec3f;
    subtract(other: Vector): SFVec3f;
    multiply(factor: number): SFVec3f;
    copy(): SFVec3f;
    cross(other: Vector): SFVec3f;
    dot(other: Vector): number;
    length(): number;
    normalize(): SFVec3f;
    toGL(): number[];
  }

  class BoxVolume {
    min: SFVec3f;
    max: SFVec3f;
    extendBounds(min: Vector, max: Vector): void;
    isValid(): boolean;
  }

  const MFVec3f: new (points: Vector[]) => Vector[];

  class Quaternion {
    constructor(x: number, y: number, z: number, w: number);
    w: number;
    static axisAngle(axis: Vector, angle: number): Quaternion;
    copy(): Quaternion;
    multiply(inner: Quaternion): Quaternion;
    slerp(other: Quaternion, share: number): Quaternion;
    toMatrix(): Matrix;
  }

  class SFMatrix4f {
    constructor(...rows: number[]);
    static identity(): Matrix;
    static scale(factors: Vector): Matrix;
    static translation(offset: Vector): Matrix;
    [cell: `_${number}${number}`]: number;
    det(): number;
    inverse(): Matrix;
    mult(inner: Matrix): Matrix;
    multFullMatrixPnt(point: Vector): SFVec3f;
    multMatrixPnt(point: Vector): SFVec3f;
    multMatrixVec(direction: Vector): SFVec3f;
    toGL(): number[];
  }
}
