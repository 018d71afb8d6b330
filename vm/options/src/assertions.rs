//! `-ea`, `-da`, `-esa` and `-dsa`.

use crate::error::{Outcome, UsageError};
use crate::text::Text;
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssertionDirective {
    /// A class or package name with dots. The unnamed package's is empty.
    pub name: String,
    pub enabled: bool,
}

/// The directives, in command-line order: the content of a `java.lang.AssertionStatusDirectives`.
#[derive(Clone, Debug, Default)]
pub struct Assertions {
    pub user_default: bool,
    /// For the classes of the boot loader.
    pub system_default: bool,
    pub classes: Vec<AssertionDirective>,
    pub packages: Vec<AssertionDirective>,
}

impl Assertions {
    /// The status of a class, named with dots: its own directive, else its innermost package's, else the default.
    pub fn enabled_for(&self, class_name: &str, is_system: bool) -> bool {
        fn last(directives: &[AssertionDirective], name: &str) -> Option<bool> {
            directives.iter().rfind(|directive| directive.name == name).map(|directive| directive.enabled)
        }
        let packages = class_name.rmatch_indices('.').map(|(dot, _)| &class_name[..dot]);
        let mut packages = packages.chain((!class_name.contains('.')).then_some(""));
        last(&self.classes, class_name)
            .or_else(|| packages.find_map(|package| last(&self.packages, package)))
            .unwrap_or(if is_system { self.system_default } else { self.user_default })
    }

    pub(crate) fn add(&mut self, scope: Value, enabled: bool) -> Outcome {
        if scope.text.is_empty() {
            self.user_default = enabled;
            return Ok(());
        }
        let unrecognized = || UsageError::vm(format!("Unrecognized option: {}", scope.argument.display()));
        let name = scope.text.after(":").ok_or_else(unrecognized)?.to_string_lossy();
        match name.strip_suffix("...") {
            Some(package) => self.packages.push(AssertionDirective { name: package.to_owned(), enabled }),
            None => self.classes.push(AssertionDirective { name: name.into_owned(), enabled }),
        }
        Ok(())
    }
}
