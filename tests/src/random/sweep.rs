//! Random loops over long arrays, of the forms that are vectorised, unrolled and unswitched, and of some that nearly are.

use super::scope::Scope;
use super::statement::braces;

/// Each has two arrays, `firstInts` and `secondInts` for example, which are the same one in some phases.
const ELEMENTS: [&str; 9] = ["Byte", "Short", "Char", "Int", "Int", "Int", "Long", "Float", "Double"];

fn is_real(element: &str) -> bool {
    matches!(element, "Float" | "Double")
}

impl Scope<'_> {
    /// The arrays have 96 elements. An index passes their ends only in late phases.
    pub fn sweeps(&mut self) -> String {
        let mut lines = vec![
            "int from = 6 + (a & 3), to = 72 + (a & 15) + (phase == 4 ? a & 24 : 0), shift = phase * (a % 3), k = from;".into(),
            "int sumInt = a; long sumLong = b; float sumFloat = 1; double sumDouble = c; boolean flag = (a & 16) == 0;".into(),
            "if (phase == 3 && flag) to = from + (a & 3) - 1;".into(),
        ];
        for _ in 0..self.random.u32(1..=2) {
            let element = self.pick(&ELEMENTS);
            let header = self.pick(&[
                "int i = from; i < to; i++",
                "int i = from; i < to; i++",
                "int i = from; i <= to; i++",
                "int i = to; i > from; i--",
                "int i = to; i >= from; i--",
                "int i = 6; i != 80; i++",
                "int i = from; i + 2 < to; i++",
                "int i = from; i < to; i += 2",
                "int i = to; i > from; i -= 3",
            ]);
            let body: Vec<String> = (0..self.pick(&[1, 1, 1, 2, 3])).map(|_| self.sweep_statement(element)).collect();
            let (start, step) = self.pick(&[("", ""), ("", ""), ("k = 7; ", ", k++"), ("k = 88; ", ", k--")]);
            lines.push(format!("{start}for ({header}{step}) {}", braces(&body)));
        }
        lines.push("return mix(mix(sumInt + k, sumLong), bits(sumFloat) ^ bits(sumDouble));".into());
        braces(&lines)
    }

    fn sweep_statement(&mut self, element: &'static str) -> String {
        let other = self.pick(&ELEMENTS);
        let target = self.pick(&[element, element, element, other]);
        let sum = format!("sum{}", if matches!(target, "Byte" | "Short" | "Char") { "Int" } else { target });
        let value = format!("({}) {}", target.to_lowercase(), self.lanewise(element, 2));
        match self.random.u32(..16) {
            0 | 1 => format!(
                "{sum} {}= {value};",
                self.pick(if is_real(target) { &["+"] } else { &["+", "-", "^", "*", "|"] })
            ),
            2 => format!("{sum} = Math.{}({sum}, {value});", self.pick(&["min", "max"])),
            3 => format!("{sum} = {sum} * {} + {value};", self.pick(&[31, 33, -7])),
            4 => format!("if ({}) {sum} += {value};", self.comparison(element)),
            5 => format!("if (flag) {} else {}", braces(&[self.sweep_statement(element)]), self.sweep_statement(other)),
            6 => format!("if ({} && (i & 31) == 9) {};", self.comparison(element), self.pick(&["break", "return i"])),
            7 if self.one_in(2) => format!("if (flag) sumInt += nodes[1].x + {};", self.pick(&["i", "ints[i >> 4]"])),
            _ => format!("{} {}= {value};", self.element(target), self.pick(&["", "", "+", "*"])),
        }
    }

    fn element(&mut self, element: &str) -> String {
        let index = self.pick(&["i", "i", "i", "i", "i", "i + 1", "i - 1", "i + 5", "i + shift", "i - shift", "k"]);
        format!("{}{element}s[{index}]", self.pick(&["first", "second"]))
    }

    fn comparison(&mut self, element: &'static str) -> String {
        format!("{} {} {}", self.element(element), self.pick(&["<", ">=", ">", "!="]), self.lanewise(element, 0))
    }

    fn lanewise(&mut self, element: &'static str, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1).filter(|_| !self.one_in(5)) else {
            let (other, name) = (self.pick(&ELEMENTS), element.to_lowercase());
            return match self.random.u32(..10) {
                0 => format!("({name}) {}", self.element(other)),
                1..=3 => format!("({name}) {}", self.pick(&["a", "b", "i", "3", "255", "(-100)"])),
                _ => self.element(element),
            };
        };
        let particular: &[&str] = match is_real(element) {
            true => &["(# / #)", "Math.sqrt(#)", "Math.floor(#)", "Math.fma(#, 2, #)"],
            false => &["(# ^ #)", "(# & #)", "(# << 3)", "(# >> 2)", "(# >>> 9)", "(# >> a)", "(# % 8)", "(? ? # : #)"],
        };
        let common = ["(# + #)", "(# - #)", "(# * #)", "Math.min(#, #)", "Math.max(#, #)", "Math.abs(#)", "(- #)"];
        let template = self.pick(&[&common, particular].concat()).replacen('?', &self.comparison(element), 1);
        fill(&template, || self.lanewise(element, depth))
    }
}

/// Puts a text in the place of each `#`.
pub fn fill(template: &str, mut text: impl FnMut() -> String) -> String {
    let mut pieces = template.split('#');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |whole, piece| whole + &text() + piece)
}
