//! Linking: resolving symbolic references, checking access, and selecting methods.

mod access;
mod constants;
mod hierarchy;
mod package_access;
mod pool;
mod resolve;
mod select;

pub use access::{describe_lineage, describe_place, describe_places};
pub use constants::numeric_value;
pub(crate) use hierarchy::{check_hierarchy, prepare};
pub(crate) use package_access::check_for_domain;
pub use package_access::{check_package_access, is_guarded};
pub(crate) use pool::PoolCache;
pub use resolve::{Call, Dispatch, Resolver, wrong_holder_error};
pub use select::{abstract_method_error, does_not_implement, find_method, select, select_special};

use crate::jdk::KnownClass;
use crate::{Thread, Thrown};

/// An error that was found without a thread at hand to throw it.
pub struct LinkError {
    class: &'static KnownClass,
    message: String,
}

impl LinkError {
    pub fn new(class: &'static KnownClass, message: String) -> LinkError {
        LinkError { class, message }
    }

    pub fn throw(self, thread: &mut Thread) -> Thrown {
        thread.throw(self.class, self.message)
    }
}
