// Names the chevrons that a page draws without naming them, as icon sets under utility classes do.

const SAMPLES = 32;
/** A heart or a funnel also ends in a tip, but is about as tall as it is wide. */
const MIN_SPAN = 1.35;

/** Points along each outline, by its markup. @type {Map<string, DOMPoint[]>} */
const outlines = new Map();

/** "chevron-down" and the like, for an `<svg>` of one chevron, however it is turned; otherwise null. @param {Element} svg */
export function nameOfDrawing(svg) {
  const shapes = [...svg.querySelectorAll('path, polyline, polygon')].filter((shape) => !isBackdrop(shape));
  const shape = shapes[0] instanceof SVGGeometryElement ? shapes[0] : undefined;
  const toScreen = shapes.length === 1 && !svg.querySelector('circle, rect, line') && shape?.checkVisibility() && shape.getScreenCTM();
  if (!shape || !toScreen) return null;
  const points = outlineOf(shape).map((point) => point.matrixTransform(toScreen));
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const flip = (/** @type {number[]} */ values) => values.map((value) => -value);
  const ways = { down: [xs, ys], up: [xs, flip(ys)], right: [ys, xs], left: [ys, flip(xs)] };
  const way = Object.entries(ways).find(([, [across, along]]) => pointsAlong(across, along));
  return way ? `chevron-${way[0]}` : null;
}

/** Icon sets put an invisible square behind the drawing. @param {Element} shape */
const isBackdrop = (shape) => /^M0[ ,]0\s*[hH][\d\s.vVhH-]+[zZ]$/.test(shape.getAttribute('d') ?? '');

/** @param {SVGGeometryElement} shape */
function outlineOf(shape) {
  const markup = shape.getAttribute('d') ?? shape.getAttribute('points') ?? '';
  if (markup.length > 600) return [];
  let outline = outlines.get(markup);
  if (!outline) {
    const length = shape.getTotalLength();
    const at = (/** @type {number} */ index) => DOMPoint.fromPoint(shape.getPointAtLength((length * index) / SAMPLES));
    outlines.set(markup, (outline = length ? Array.from({ length: SAMPLES + 1 }, (_, index) => at(index)) : []));
  }
  return outline;
}

/** Whether there is one tip in the middle, ahead of two arms with nothing between their ends. @param {number[]} across @param {number[]} along */
function pointsAlong(across, along) {
  const [[width, sideways], [depth, forward]] = [across, along].map((values) => {
    const [least, size] = [Math.min(...values), Math.max(...values) - Math.min(...values)];
    return /** @type {const} */ ([size, values.map((value) => (value - least) / size)]);
  });
  const tip = sideways.filter((_, index) => forward[index] > 0.85);
  const ends = sideways.filter((_, index) => forward[index] < 0.2);
  const isMiddle = (/** @type {number} */ at) => Math.abs(at - 0.5) < 0.2;
  const hasArms = ends.some((at) => at < 0.3) && ends.some((at) => at > 0.7) && !ends.some(isMiddle);
  return depth > 0 && width > MIN_SPAN * depth && tip.every(isMiddle) && hasArms;
}
