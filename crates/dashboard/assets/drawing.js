// Draws the graph on a canvas, and knows which part of it is in view.

import { find } from "./dom.js";

/**
 * @typedef {import("./forces.js").Body & {
 *   kind: string, label: string, href: string, neighbours: { dot: Dot, relation: string }[]
 * }} Dot
 * @typedef {{ dots: Dot[], links: [Dot, Dot][], chosen: Dot | undefined, hovered: Dot | undefined }} Scene
 */

const MOST_LABELS = 60;
const LONGEST_LABEL = 34;
/** Long lines cost the most to draw, so only this many are drawn while anything moves. */
const LINKS_IN_MOTION = 500;

export class Drawing {
  /** The point of the graph that is in the middle. */
  x = 0;
  y = 0;
  zoom = 1;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
  }

  /**
   * The point of the graph that is under the pointer.
   * @param {MouseEvent} event
   */
  pointAt({ offsetX, offsetY }) {
    const { clientWidth, clientHeight } = this.canvas;
    return {
      x: this.x + (offsetX - clientWidth / 2) / this.zoom,
      y: this.y + (offsetY - clientHeight / 2) / this.zoom,
    };
  }

  /**
   * @param {Dot[]} dots
   * @param {MouseEvent} event
   */
  dotAt(dots, event) {
    const { x, y } = this.pointAt(event);
    const gap = (/** @type {Dot} */ dot) => Math.hypot(dot.x - x, dot.y - y) * this.zoom - this.#radius(dot);
    return dots.filter((dot) => gap(dot) < 5).sort((first, second) => gap(first) - gap(second))[0];
  }

  /**
   * @param {number} factor
   * @param {{ x: number, y: number }} still The point that stays where it is.
   */
  zoomBy(factor, still = this) {
    const zoom = Math.min(Math.max(this.zoom * factor, 0.03), 8);
    this.x = still.x + ((this.x - still.x) * this.zoom) / zoom;
    this.y = still.y + ((this.y - still.y) * this.zoom) / zoom;
    this.zoom = zoom;
  }

  /** @param {Dot[]} dots */
  fit(dots) {
    if (dots.length === 0) return;
    const [xs, ys] = [dots.map((dot) => dot.x), dots.map((dot) => dot.y)];
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const [width, height] = [this.canvas.clientWidth * 0.75, this.canvas.clientHeight * 0.85];
    this.x = (left + right) / 2;
    this.y = (top + bottom) / 2;
    this.zoom = Math.max(Math.min(width / (right - left), height / (bottom - top), 2.2), 0.03);
  }

  /**
   * @param {Scene} scene
   * @param {boolean} isMoving
   */
  draw(scene, isMoving) {
    const { canvas } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    const pen = canvas.getContext("2d");
    if (!pen) return;
    if (
      canvas.width !== Math.round(width * devicePixelRatio) ||
      canvas.height !== Math.round(height * devicePixelRatio)
    ) {
      [canvas.width, canvas.height] = [
        Math.round(width * devicePixelRatio),
        Math.round(height * devicePixelRatio),
      ];
    }
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    const colour = (/** @type {string} */ kind) =>
      getComputedStyle(find(`.legend .${kind} input`, HTMLElement)).color;
    const focus = scene.hovered ?? scene.chosen;
    const near = new Set(focus ? [focus] : []);
    const own = focus ? scene.links.filter((link) => link.includes(focus)) : [];
    for (const dot of own.flat()) near.add(dot);

    const stride = isMoving ? Math.ceil(scene.links.length / LINKS_IN_MOTION) : 1;
    const faint = Math.min(0.4, 7 / Math.sqrt(scene.links.length));
    this.#links(
      pen,
      scene.links.filter((_, place) => place % stride === 0),
      colour("thing"),
      focus ? faint / 2 : faint,
    );
    if (focus) this.#links(pen, own.slice(0, LINKS_IN_MOTION), colour(focus.kind), 0.7);

    const inView = scene.dots.filter((dot) => {
      const [x, y] = this.#place(dot);
      return x > -20 && y > -20 && x < width + 20 && y < height + 20;
    });
    for (const [kind, dots] of [...Map.groupBy(inView, (dot) => dot.kind)].reverse()) {
      pen.fillStyle = colour(kind);
      for (const dot of dots) {
        pen.globalAlpha = !focus || near.has(dot) ? 1 : 0.25;
        pen.beginPath();
        pen.arc(...this.#place(dot), this.#radius(dot), 0, 2 * Math.PI);
        pen.fill();
      }
    }
    this.#labels(pen, focus ? [focus, ...inView.filter((dot) => near.has(dot))] : inView);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {[Dot, Dot][]} links
   * @param {string} colour
   * @param {number} opacity
   */
  #links(pen, links, colour, opacity) {
    Object.assign(pen, { strokeStyle: colour, globalAlpha: opacity, lineWidth: 1 / devicePixelRatio });
    pen.beginPath();
    for (const [from, to] of links) {
      pen.moveTo(...this.#place(from));
      pen.lineTo(...this.#place(to));
    }
    pen.stroke();
  }

  /**
   * As many as fit without touching, the first first.
   * @param {CanvasRenderingContext2D} pen
   * @param {Dot[]} dots
   */
  #labels(pen, dots) {
    const { color, backgroundColor, fontSize } = getComputedStyle(find("#graph", HTMLElement));
    const size = 0.85 * Number.parseFloat(fontSize);
    Object.assign(pen, { globalAlpha: 1, fillStyle: color, strokeStyle: backgroundColor, lineWidth: 3 });
    Object.assign(pen, { font: `500 ${size}px Inter`, textAlign: "center", lineJoin: "round" });
    /** @type {{ x: number, y: number, half: number }[]} */
    const taken = [];
    for (const dot of dots.slice(0, dots.length > 8 * MOST_LABELS ? MOST_LABELS / 2 : undefined)) {
      const text =
        dot.label.length > LONGEST_LABEL ? `${dot.label.slice(0, LONGEST_LABEL - 1).trim()}…` : dot.label;
      const [x, middle] = this.#place(dot);
      const [y, half] = [middle + this.#radius(dot) + size + 1, 0.29 * size * text.length + 4];
      if (
        taken.some((other) => Math.abs(other.y - y) < 1.5 * size && Math.abs(other.x - x) < other.half + half)
      )
        continue;
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
      if (taken.push({ x, y, half }) === MOST_LABELS) return;
    }
  }

  /**
   * @param {Dot} dot
   * @returns {[number, number]}
   */
  #place(dot) {
    const { width, height } = this.canvas;
    const middle = 2 * devicePixelRatio;
    return [(dot.x - this.x) * this.zoom + width / middle, (dot.y - this.y) * this.zoom + height / middle];
  }

  /** @param {Dot} dot */
  #radius(dot) {
    return Math.max(dot.radius * Math.sqrt(this.zoom), 1.5);
  }
}
