// Lays the graph out: links pull, all nodes push, and the whole cools until it rests.
//
// Pushing every pair would take four million steps at 2,000 nodes. So a far group of nodes pushes as
// one, from its centre (Barnes and Hut, 1986).

/**
 * @typedef {{ x: number, y: number, vx: number, vy: number, radius: number, isHeld: boolean }} Body
 * @typedef {{ x: number, y: number, weight: number, size: number, parts: Group[] }} Group
 */

const PUSH = 110;
const LENGTH = 36;
const GRAVITY = 0.035;
const COOLING = 0.975;
const AT_REST = 0.015;
/** A group is far once it is this many times its size away. */
const FAR = 0.85;

export class Layout {
  heat = 1;

  /**
   * @param {Body[]} bodies
   * @param {[Body, Body][]} links
   */
  constructor(bodies, links) {
    this.bodies = bodies;
    const degrees = Map.groupBy(links.flat(), (body) => body);
    const degree = (/** @type {Body} */ body) => degrees.get(body)?.length ?? 1;
    // A link moves its less connected end the more, and a hub's many links are each weaker.
    this.springs = links.map(([from, to]) => ({
      from,
      to,
      stiffness: 0.7 / Math.min(degree(from), degree(to)),
      share: degree(from) / (degree(from) + degree(to)),
    }));
  }

  get isMoving() {
    return this.heat > AT_REST;
  }

  step() {
    const { bodies, heat } = this;
    for (const { from, to, stiffness, share } of this.springs) {
      const [dx, dy] = [to.x + to.vx - from.x - from.vx, to.y + to.vy - from.y - from.vy];
      const distance = Math.sqrt(dx * dx + dy * dy) || 1;
      const pull = ((distance - LENGTH - from.radius - to.radius) / distance) * stiffness * heat;
      to.vx -= dx * pull * share;
      to.vy -= dy * pull * share;
      from.vx += dx * pull * (1 - share);
      from.vy += dy * pull * (1 - share);
    }
    const reach = bodies.reduce((most, { x, y }) => Math.max(most, Math.abs(x), Math.abs(y)), 1);
    const all = group(bodies, 0, 0, 2 * reach);
    for (const body of bodies) {
      push(body, all, PUSH * heat);
      body.vx = body.isHeld ? 0 : 0.6 * (body.vx - body.x * GRAVITY * heat);
      body.vy = body.isHeld ? 0 : 0.6 * (body.vy - body.y * GRAVITY * heat * 1.5);
      body.x += body.vx;
      body.y += body.vy;
    }
    this.heat *= COOLING;
  }
}

/**
 * The bodies in a square about (x, y), and those in each of its quarters in turn.
 * @param {Body[]} bodies
 * @param {number} x
 * @param {number} y
 * @param {number} size
 * @returns {Group}
 */
function group(bodies, x, y, size) {
  /** @type {Group} */
  const whole = { x: 0, y: 0, weight: bodies.length, size, parts: [] };
  /** @type {Body[][]} */
  const quarters = [];
  const isSplit = bodies.length > 1 && size > 0.01;
  for (const body of bodies) {
    whole.x += body.x / bodies.length;
    whole.y += body.y / bodies.length;
    if (!isSplit) continue;
    const place = Number(body.x > x) + 2 * Number(body.y > y);
    quarters[place] ??= [];
    quarters[place].push(body);
  }
  quarters.forEach((quarter, place) => {
    const [right, down] = [place & 1 ? 1 : -1, place & 2 ? 1 : -1];
    whole.parts.push(group(quarter, x + (right * size) / 4, y + (down * size) / 4, size / 2));
  });
  return whole;
}

/**
 * @param {Body} body
 * @param {Group} from
 * @param {number} strength
 */
function push(body, from, strength) {
  const dx = body.x - from.x;
  const dy = body.y - from.y;
  const square = dx * dx + dy * dy;
  if (from.parts.length > 0 && square < (FAR * from.size) ** 2) {
    for (const part of from.parts) push(body, part, strength);
  } else {
    const force = (strength * from.weight) / Math.max(square, 25);
    body.vx += dx * force;
    body.vy += dy * force;
  }
}
