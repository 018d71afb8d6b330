// Draws `profile`, whose nodes each come before their callees. Names only ever become text nodes.
const TIERS = ['interpreted', 'compiled', 'inlined', 'native', 'VM'];
const ROW_PIXELS = 18;
const NARROWEST = 0.001;
const HOTTEST_SHOWN = 25;
const HINT = 'Callers are above their callees. Click a frame to zoom, and the top row to go back.';

const byId = id => document.getElementById(id);
function add(parent, tag, text, className = '') {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

const root = { name: 'all', tier: 4, depth: 0, start: 0, own: 0, total: 0, used: 0 };
const frames = [root];
const path = [root];
for (const [depth, name, tier, own, total] of profile.nodes) {
  const caller = path[depth];
  const frame = { name: profile.names[name], tier, depth: depth + 1, start: caller.start + caller.used, own, total, used: 0 };
  caller.used += total;
  frames.push(path[depth + 1] = frame);
}
root.total = root.used;
const share = count => `${(100 * count / Math.max(root.total, 1)).toFixed(1)}%`;
let focus = root;

function draw() {
  const graph = byId('graph');
  const wanted = byId('search').value.toLowerCase();
  let deepest = 0, matched = 0, matchEnd = 0;
  graph.replaceChildren();
  for (const frame of frames) {
    const matches = wanted && frame.name.toLowerCase().includes(wanted);
    if (matches && frame.start >= matchEnd) [matched, matchEnd] = [matched + frame.total, frame.start + frame.total];
    const left = Math.max(frame.start, focus.start);
    const width = (Math.min(frame.start + frame.total, focus.start + focus.total) - left) / focus.total;
    if (!(width >= NARROWEST)) continue;
    const label = width > 0.3 ? frame.name : frame.name.split('.').slice(-2).join('.');
    const box = add(graph, 'div', label, `tier${frame.tier}${wanted && !matches ? ' faded' : ''}`);
    box.style.cssText = `left:${100 * (left - focus.start) / focus.total}%;width:${100 * width}%;top:${frame.depth * ROW_PIXELS}px`;
    box.title = `${frame.name} (${TIERS[frame.tier]}): ${frame.total} samples, ${share(frame.total)}; ${share(frame.own)} in itself`;
    box.onmouseenter = () => { byId('detail').textContent = box.title; };
    box.onclick = () => { focus = frame; draw(); };
    deepest = Math.max(deepest, frame.depth);
  }
  graph.style.height = `${(deepest + 1) * ROW_PIXELS}px`;
  byId('detail').textContent = wanted ? `${share(matched)} of the samples pass through a match.` : HINT;
}

const byTier = TIERS.map(() => 0);
const byName = new Map();
for (const { name, tier, own } of frames.filter(frame => frame.own > 0)) {
  if (!byName.has(name)) byName.set(name, { name, own: 0, tiers: TIERS.map(() => 0) });
  byName.get(name).own += own;
  byName.get(name).tiers[tier] += own;
  byTier[tier] += own;
}
byId('summary').textContent = `${root.total} samples, one for each ${profile.interval} ms of processor time`;
TIERS.forEach((tier, index) => add(byId('legend'), 'span', `${tier} ${share(byTier[index])}`, `tag tier${index}`));
for (const { name, own, tiers } of [...byName.values()].sort((a, b) => b.own - a.own).slice(0, HOTTEST_SHOWN)) {
  const row = add(byId('hottest'), 'tr', '');
  add(row, 'td', share(own), 'number');
  add(row, 'td', name, 'code');
  const cell = add(row, 'td', '');
  tiers.forEach((count, index) => count && add(cell, 'span', `${TIERS[index]} ${count}`, `tag tier${index}`));
}
byId('search').oninput = draw;
draw();
