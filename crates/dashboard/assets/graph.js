// The world model's graph: pointer, keys, the filter, and the panel that says the same in words.

import { find, make, on } from "./dom.js";
import { Drawing } from "./drawing.js";
import { Layout } from "./forces.js";

/**
 * @typedef {import("./drawing.js").Dot} Dot
 * @typedef {{
 *   nodes: { kind: string, label: string, href: string }[], links: [number, number, string][], cut: boolean
 * }} Data
 */

const MOST_LISTED = 60;
/** Of each frame, what the layout may take. */
const LAYOUT_MS = 6;

/** @param {HTMLElement} root */
export async function explore(root) {
  /** @type {Data} */
  const data = await (await fetch(root.dataset.source ?? "")).json();
  await document.fonts.load("1em Inter");
  find("#graph-empty", HTMLElement).hidden = data.nodes.length > 0;
  new Explorer(root, data).filter();
}

class Explorer {
  /** @type {import("./drawing.js").Scene} */
  scene = { dots: [], links: [], chosen: undefined, hovered: undefined };
  layout = new Layout([], []);
  /** Until the user moves the view, it follows the layout. */
  isFitted = true;
  isDue = false;
  /** Until then, the user is taken to be moving the view. */
  movedUntil = 0;

  /**
   * @param {HTMLElement} root
   * @param {Data} data
   */
  constructor(root, data) {
    this.root = root;
    this.isCut = data.cut;
    this.drawing = new Drawing(find("canvas", HTMLCanvasElement, root));
    /** @type {Dot[]} */
    const dots = data.nodes.map((node, place) => {
      // A sunflower's spiral, so that no two start in one place.
      const [distance, angle] = [14 * Math.sqrt(place + 0.5), 2.4 * place];
      const [x, y] = [distance * Math.cos(angle), distance * Math.sin(angle)];
      return { ...node, x, y, vx: 0, vy: 0, radius: 0, isHeld: false, neighbours: [] };
    });
    /** @type {[Dot, Dot][]} */
    this.links = data.links.map(([from, to, relation]) => {
      dots[from].neighbours.push({ dot: dots[to], relation });
      dots[to].neighbours.push({ dot: dots[from], relation });
      return [dots[from], dots[to]];
    });
    for (const dot of dots) dot.radius = Math.min(3 + 1.2 * Math.sqrt(dot.neighbours.length), 22);
    this.dots = dots.sort((first, second) => second.radius - first.radius);

    this.followPointer(this.drawing.canvas);
    this.drawing.canvas.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && this.press(event.key)) event.preventDefault();
    });
    on("click", "#graph [data-key]", (button) => this.press(button.dataset.key ?? ""));
    on("input", "#graph input", () => this.filter());
    new ResizeObserver(() => this.redraw()).observe(this.drawing.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
  }

  /** Shows what matches, and what that is linked to. */
  filter() {
    const words = find("#graph-filter", HTMLInputElement).value.trim().toLowerCase();
    const kinds = [...this.root.querySelectorAll(".legend :checked")].map((box) => box.getAttribute("value"));
    const allowed = this.dots.filter((dot) => kinds.includes(dot.kind));
    this.matches = allowed.filter((dot) => dot.label.toLowerCase().includes(words));
    const wanted = new Set(this.matches.flatMap((dot) => [dot, ...dot.neighbours.map((other) => other.dot)]));
    const dots = allowed.filter((dot) => wanted.has(dot));
    const shown = new Set(dots);
    const links = this.links.filter(([from, to]) => shown.has(from) && shown.has(to));
    this.scene = { dots, links, chosen: undefined, hovered: undefined };
    this.layout = new Layout(dots, links);
    this.isFitted = true;
    if (matchMedia("(prefers-reduced-motion)").matches) while (this.layout.isMoving) this.layout.step();
    this.choose(undefined);
  }

  /** @param {Dot | undefined} dot */
  choose(dot) {
    this.scene.chosen = dot;
    const panel = find("#graph-panel", HTMLElement);
    const hadFocus = panel.contains(document.activeElement);
    const listed = dot ? dot.neighbours : (this.matches ?? []).map((match) => ({ dot: match, relation: "" }));
    const entries = listed.slice(0, MOST_LISTED).map((entry) => {
      const button = make("button", entry.dot.kind);
      const text = button.appendChild(make("span", "", `${entry.dot.label} `));
      text.append(make("small", "", entry.relation.replaceAll("_", " ")));
      button.addEventListener("click", () => this.choose(entry.dot));
      return button;
    });
    if (dot) {
      const source = Object.assign(make("a", "button small soft", "Open the source"), { href: dot.href });
      const back = make("button", "quiet", "Back to all");
      back.addEventListener("click", () => this.choose(undefined));
      panel.replaceChildren(
        make("small", "", dot.kind.toUpperCase()),
        make("h2", "", dot.label),
        source,
        ...entries,
        back,
      );
    } else {
      const cut = this.isCut ? ". The oldest are left out" : "";
      panel.replaceChildren(make("small", "", `${listed.length} of ${this.dots.length}${cut}`), ...entries);
    }
    const first = panel.querySelector("a, button");
    if (hadFocus && first instanceof HTMLElement) first.focus();
    this.redraw();
  }

  /**
   * @param {string} key
   * @returns {boolean} Whether it meant anything.
   */
  press(key) {
    const { drawing } = this;
    const stride = 60 / drawing.zoom;
    if (key === "+" || key === "=" || key === "-") drawing.zoomBy(key === "-" ? 1 / 1.4 : 1.4);
    else if (key === "ArrowLeft" || key === "ArrowRight") drawing.x += key === "ArrowLeft" ? -stride : stride;
    else if (key === "ArrowUp" || key === "ArrowDown") drawing.y += key === "ArrowUp" ? -stride : stride;
    else if (key !== "0") return false;
    this.moved();
    this.isFitted = key === "0";
    return true;
  }

  /** @param {HTMLCanvasElement} canvas */
  followPointer(canvas) {
    const { drawing } = this;
    /** @type {{ dot: Dot | undefined, start: PointerEvent, point: { x: number, y: number }, isDrag: boolean } | undefined} */
    let grip;
    canvas.addEventListener("pointerdown", (start) => {
      canvas.setPointerCapture(start.pointerId);
      grip = {
        dot: drawing.dotAt(this.scene.dots, start),
        start,
        point: drawing.pointAt(start),
        isDrag: false,
      };
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!grip) return this.hover(drawing.dotAt(this.scene.dots, event));
      grip.isDrag ||= Math.hypot(event.x - grip.start.x, event.y - grip.start.y) > 4;
      if (!grip.isDrag) return;
      const point = drawing.pointAt(event);
      if (grip.dot) {
        Object.assign(grip.dot, point, { isHeld: true });
        this.layout.heat = Math.max(this.layout.heat, 0.2);
      } else {
        drawing.x += grip.point.x - point.x;
        drawing.y += grip.point.y - point.y;
      }
      this.moved();
    });
    canvas.addEventListener("lostpointercapture", () => {
      if (grip?.dot) grip.dot.isHeld = false;
      if (grip && !grip.isDrag) this.choose(grip.dot);
      grip = undefined;
    });
    canvas.addEventListener("pointerleave", () => this.hover(undefined));
    canvas.addEventListener("dblclick", () => {
      if (this.scene.chosen) location.assign(this.scene.chosen.href);
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      drawing.zoomBy(Math.exp(-pixels / 500), drawing.pointAt(event));
      this.moved();
    });
  }

  /** @param {Dot | undefined} dot */
  hover(dot) {
    if (dot === this.scene.hovered) return;
    this.scene.hovered = dot;
    this.drawing.canvas.style.cursor = dot ? "pointer" : "";
    this.movedUntil = performance.now() + 150;
    this.redraw();
  }

  moved() {
    this.isFitted = false;
    this.movedUntil = performance.now() + 150;
    this.redraw();
  }

  /** Frames are drawn only while something moves. */
  redraw() {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      const began = performance.now();
      for (
        let steps = 0;
        this.layout.isMoving && steps < 4 && performance.now() - began < LAYOUT_MS / 2;
        steps++
      ) {
        this.layout.step();
      }
      if (this.isFitted) this.drawing.fit(this.scene.dots);
      const isMoving = this.layout.isMoving || began < this.movedUntil;
      this.drawing.draw(this.scene, isMoving);
      this.root.ariaBusy = String(this.layout.isMoving);
      if (isMoving) this.redraw();
    });
  }
}
