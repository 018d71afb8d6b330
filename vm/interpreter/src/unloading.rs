//! The interpreter's side of class unloading: dead classes in the caches of living methods.

use foldhash::HashSet;
use merapi_runtime::Class;
use merapi_runtime::heap::layout::{METADATA_END, METADATA_START};
use merapi_runtime::memory::unloading::loaded_classes;

use crate::body::Body;
use crate::profile;

/// The world must be stopped.
pub fn forget(dead: &[&'static Class]) {
    let ids: HashSet<u32> = dead.iter().map(|class| class.id().bits()).collect();
    let is_dead = |id: u32| (METADATA_START..METADATA_END).contains(&(id as usize)) && ids.contains(&id);
    let bodies = loaded_classes().into_iter().flat_map(Class::methods_of_all_editions).filter_map(Body::existing);
    // Finding a body's caches takes its map, which most never need. So a look at the raw words comes first.
    for body in bodies.flat_map(Body::with_steps).filter(|body| body.half_words().any(is_dead)) {
        profile::forget_classes(body, is_dead);
    }
}
