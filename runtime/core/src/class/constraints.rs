//! Loading constraints, as in JVMS 5.3.4: loaders that pass values of a type to each other must agree on its class.

use std::sync::LazyLock;

use foldhash::HashMap;
use merapi_classfile::descriptor;
use parking_lot::Mutex;

use super::{Class, Loader};
use crate::jdk;
use crate::link::{LinkError, describe_lineage};

/// Loaders that must give one class for a name, and that class once any of them has.
struct Agreement {
    loaders: Vec<&'static Loader>,
    class: Option<&'static Class>,
}

/// By the name of the class.
type Agreements = HashMap<Box<[u8]>, Vec<Agreement>>;

static AGREEMENTS: LazyLock<Mutex<Agreements>> = LazyLock::new(Mutex::default);

/// Only the boot and platform loaders may define these, and they never both do, so there is nothing to agree on.
fn is_unique(name: &[u8]) -> bool {
    name.starts_with(b"java/")
}

/// Runs `record`, which enters `class` in the loader's name space, unless that breaks a constraint.
pub(super) fn admit(
    loader: &'static Loader,
    class: &'static Class,
    record: impl FnOnce() -> &'static Class,
) -> Result<&'static Class, LinkError> {
    let mut all = AGREEMENTS.lock();
    let own = all.get_mut(class.name).into_iter().flatten().find(|agreement| agreement.loaders.contains(&loader));
    let Some(agreement) = own.filter(|_| loader.find_loaded(class.name).is_none()) else { return Ok(record()) };
    if let Some(other) = agreement.class.filter(|&other| other != class) {
        let kind = |class: &Class| if class.is_interface() { "interface" } else { "class" };
        let message = format!(
            "loader constraint violation: loader {loader} wants to load {} {class}. A different {} with the same name \
             was previously loaded by {}. ({})",
            kind(class),
            kind(other),
            other.loader,
            describe_lineage(other),
        );
        return Err(LinkError::new(&jdk::LINKAGE_ERROR, message));
    }
    agreement.class = Some(class);
    Ok(record())
}

/// Constrains two loaders to agree on every class in a field or method descriptor. `Err` names one that they differ on.
pub(crate) fn require_same_classes(descriptor: &'static [u8], loaders: [&'static Loader; 2]) -> Result<(), String> {
    if loaders[0] == loaders[1] {
        return Ok(());
    }
    let types: Vec<&[u8]> = match descriptor {
        [b'(', ..] => descriptor::parameters(descriptor).chain([descriptor::return_type(descriptor)]).collect(),
        _ => vec![descriptor],
    };
    let names = types.into_iter().filter_map(|each| descriptor::class_name(&each[descriptor::dimensions(each)..]));
    let differing = names.filter(|name| !is_unique(name)).find(|name| !unite(name, loaders));
    differing.map_or(Ok(()), |name| Err(descriptor::binary_name(name)))
}

fn unite(name: &[u8], loaders: [&'static Loader; 2]) -> bool {
    let mut all = AGREEMENTS.lock();
    let agreements = all.entry(name.into()).or_default();
    let is_affected = |agreement: &Agreement| loaders.iter().any(|loader| agreement.loaders.contains(loader));
    let agreed = agreements.iter().filter(|agreement| is_affected(agreement)).filter_map(|agreement| agreement.class);
    let classes: Vec<_> = agreed.chain(loaders.iter().filter_map(|loader| loader.find_loaded(name))).collect();
    if classes.iter().any(|&class| class != classes[0]) {
        return false;
    }
    let affected = agreements.extract_if(.., |agreement| is_affected(agreement));
    let mut united: Vec<_> = affected.flat_map(|agreement| agreement.loaders).collect();
    united.retain(|loader| !loaders.contains(loader));
    united.extend(loaders);
    agreements.push(Agreement { loaders: united, class: classes.first().copied() });
    true
}

pub(super) fn forget_dead() {
    AGREEMENTS.lock().retain(|_, agreements| {
        agreements.retain_mut(|agreement| {
            agreement.loaders.retain(|loader| !loader.cohort.is_dead());
            agreement.class = agreement.class.filter(|class| !class.cohort.is_dead());
            agreement.loaders.len() > 1
        });
        !agreements.is_empty()
    });
}
