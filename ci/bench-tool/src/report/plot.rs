//! The HTML page's plots, as inline SVG: each ratio with its interval, and the samples behind it.

use html_escape::encode_safe as escape;

use crate::format::quantity;
use crate::summary::Row;

const RATIO_WIDTH: f64 = 280.0;

/// A logarithmic scale of ratios, centred on 1 and shared by all rows.
pub struct RatioScale {
    /// The logarithm of the ratio at the right edge.
    reach: f64,
}

impl RatioScale {
    /// Fits the estimates. An interval may run off the edge, so that one wide one does not flatten the rest.
    pub fn fitting(rows: &[Row]) -> Self {
        let furthest = rows.iter().map(|row| row.finding.estimate.ratio.ln().abs()).fold(0.15, f64::max);
        Self { reach: furthest * 1.4 }
    }

    fn x(&self, ratio: f64) -> f64 {
        (1.0 + (ratio.ln() / self.reach).clamp(-1.0, 1.0)) * RATIO_WIDTH / 2.0
    }

    pub fn axis(&self) -> String {
        let label = |step: f64| {
            let ratio = (self.reach * step).exp();
            format!("<text x={:.1} y=14 text-anchor=middle>{ratio:.2}</text>", self.x(ratio))
        };
        format!("<svg width={RATIO_WIDTH} height=18>{}</svg>", [-0.8, -0.4, 0.0, 0.4, 0.8].map(label).concat())
    }

    pub fn interval(&self, row: &Row) -> String {
        let estimate = row.finding.estimate;
        let limit = 1.0 + row.finding.threshold_percent / 100.0;
        let (left, right, one) = (self.x(1.0 / limit), self.x(limit), self.x(1.0));
        let bar = estimate.interval.map(|interval| {
            format!("<path class=bar d=\"M{:.1} 11H{:.1}\"/>", self.x(interval.low), self.x(interval.high))
        });
        format!(
            "<svg width={RATIO_WIDTH} height=22 aria-hidden=true>\
             <path class=band d=\"M{left:.1} 0H{right:.1}V22H{left:.1}\"/>\
             <path class=rule d=\"M{one} 0V22\"/>{}<circle cx={:.1} cy=11 r=4 /></svg>",
            bar.unwrap_or_default(),
            self.x(estimate.ratio)
        )
    }
}

pub fn samples(row: &Row) -> String {
    const LEFT: f64 = 64.0;
    const RIGHT: f64 = 296.0;
    const TOP: f64 = 10.0;
    const BOTTOM: f64 = 100.0;
    let samples = row.samples;
    let values = || samples.base.iter().chain(&samples.new).copied();
    let (low, high) = (values().fold(f64::MAX, f64::min) * 0.99, values().fold(0.0, f64::max) * 1.01);
    let x = |pair: f64| LEFT + (RIGHT - LEFT) * pair / samples.new.len() as f64;
    let y = |value: f64| BOTTOM - (BOTTOM - TOP) * (value - low) / (high - low);
    let label = |value| escape(&quantity(value, &samples.unit)).into_owned();

    let mut svg = String::from("<svg viewBox=\"0 0 300 110\" role=img aria-label=samples>");
    for value in [low, (low + high) / 2.0, high] {
        let (y, text, end) = (y(value), label(value), LEFT - 6.0);
        svg += &format!("<path class=grid d=\"M{LEFT} {y:.1}H{RIGHT}\"/>");
        svg += &format!("<text x={end} y={y:.1} dy=4 text-anchor=end>{text}</text>");
    }
    if let Some(pair) = row.finding.recheck_from {
        svg += &format!("<path class=rule stroke-dasharray=3 d=\"M{:.1} {TOP}V{BOTTOM}\"/>", x(pair as f64));
    }
    for (side, values) in [("base", &samples.base), ("new", &samples.new)] {
        for (pair, &value) in values.iter().enumerate() {
            let (x, y, text) = (x(pair as f64 + 0.5), y(value), label(value));
            svg += &format!("<circle class={side} cx={x:.1} cy={y:.1} r=2.7><title>{side}: {text}</title></circle>");
        }
    }
    svg + "</svg>"
}
