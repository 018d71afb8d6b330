//! The tables of a `Code` attribute (JVMS 4.7.3, 4.7.12 to 4.7.14). The bytecode itself is the verifier's.

use foldhash::HashSet;

use super::attributes::Owner;
use super::{Checked, Checker, require};
use crate::mutf8::display;
use crate::reader::rows;
use crate::{BasicType, Code, FormatError, Reader};

/// The start, length, name and slot of an entry in a table of local variables.
type Variable = [u16; 4];

/// The rows of an attribute that must be a count and a table and nothing more.
pub(super) fn exact_rows<const N: usize>(body: &[u8]) -> Option<impl ExactSizeIterator<Item = [u16; N]> + Clone> {
    let mut reader = Reader::new(body);
    reader.table(2 * N).filter(|_| reader.rest().is_empty()).map(rows)
}

impl Checker<'_> {
    pub(super) fn code(&self, body: &[u8], argument_slots: usize) -> Checked {
        let length = Reader::new(body).u64().ok_or_else(FormatError::truncated)? as u32;
        require!(matches!(length, 1..=0xffff), "Invalid method Code length {length}");
        let code = Code::parse(body).map_err(|_| FormatError::in_file("Code segment has wrong length"))?;
        require!(argument_slots <= code.max_locals.into(), "Arguments can't fit into locals");
        for handler in code.handlers() {
            require!(handler.start < handler.end && u32::from(handler.end) <= length, "Illegal exception table range");
            require!(u32::from(handler.target) < length, "Illegal exception table handler");
            require!(self.is_class_or_zero(handler.catch_type), "Catch type in exception table has bad constant type");
        }
        let (mut variables, mut generic_variables) = (Vec::new(), Vec::new());
        self.attributes(code.attributes, Owner::Code, |name, body| match name {
            "LineNumberTable" => {
                let lines = exact_rows(body);
                require!(lines.is_some(), "LineNumberTable attribute has wrong length");
                require!(
                    lines.into_iter().flatten().all(|[start, _]| u32::from(start) < length),
                    "Invalid pc in LineNumberTable"
                );
                Ok(())
            }
            "LocalVariableTable" => self.variables(&code, name, body, &mut variables),
            "LocalVariableTypeTable" => self.variables(&code, name, body, &mut generic_variables),
            _ => Ok(()),
        })?;
        require!(code.attributes.is_exact(), "Code segment has wrong length");
        if self.version >= 49 && !variables.is_empty() {
            self.match_variables(variables, &generic_variables)?;
        }
        Ok(())
    }

    fn variables(&self, code: &Code<'_>, table: &str, body: &[u8], found: &mut Vec<Variable>) -> Checked {
        let entries = exact_rows(body).ok_or_else(|| FormatError::in_file(format_args!("{table} has wrong length")))?;
        let text = |index, part| {
            let problem = format_args!("{part} index {index} in {table} has bad constant type");
            self.pool.utf8(index).ok_or_else(|| FormatError::in_file(problem))
        };
        found.reserve(entries.len());
        for [start, length, name_index, descriptor, slot] in entries {
            require!(usize::from(start) < code.bytecode.len(), "Invalid start_pc {start} in {table}");
            require!(
                usize::from(start) + usize::from(length) <= code.bytecode.len(),
                "Invalid length {length} in {table}"
            );
            let (name, descriptor) = (text(name_index, "Name")?, text(descriptor, "Signature")?);
            let slots = if table == "LocalVariableTable" {
                self.field(name, descriptor)?;
                BasicType::of(descriptor).slots()
            } else {
                self.field_name(name)?;
                1
            };
            require!(usize::from(slot) + slots <= code.max_locals.into(), "Invalid index {slot} in {table}");
            found.push([start, length, name_index, slot]);
        }
        Ok(())
    }

    /// Each variable is listed once, and each generic one is also listed as a plain one.
    fn match_variables(&self, mut variables: Vec<Variable>, generic_variables: &[Variable]) -> Checked {
        let name = |variable: &Variable| display(self.pool.utf8(variable[2]).unwrap_or_default());
        variables.sort_unstable();
        for pair in variables.windows(2) {
            require!(pair[0] != pair[1], "Duplicated LocalVariableTable attribute entry '{}'", name(&pair[0]));
        }
        let mut seen = HashSet::default();
        for generic in generic_variables {
            if variables.binary_search(generic).is_err() {
                let entry = format!("LVTT entry for '{}' in class file ", name(generic));
                return Err(FormatError::around_name(entry, " does not match any LVT entry"));
            }
            require!(seen.insert(generic), "Duplicated LocalVariableTypeTable attribute entry '{}'", name(generic));
        }
        Ok(())
    }
}
