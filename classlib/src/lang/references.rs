//! `java.lang.ref`: the list of references that the collector has cleared, and tests that keep no referent alive.

use merapi_runtime::memory::collection;
use merapi_runtime::{Handle, Result, Thread, jdk, vm};

use crate::binding::Native;
use crate::{export, natives};

pub static NATIVES: &[Native] = natives! {
    "java/lang/ref/Reference" {
        "get0" "()Ljava/lang/Object;" => referent;
        "refersTo0" "(Ljava/lang/Object;)Z" => refers_to;
        "clear0" "()V" => clear;
    }
    "java/lang/ref/PhantomReference" { "clear0" "()V" => clear; }
};

export! {
    JVM_ReferenceGet => referent(Handle) -> Option<Handle>;
    JVM_ReferenceRefersTo => refers_to(Handle, Option<Handle>) -> bool;
    JVM_PhantomReferenceRefersTo => refers_to(Handle, Option<Handle>) -> bool;
    JVM_ReferenceClear => clear(Handle) -> ();
    JVM_IsFinalizationEnabled => is_finalization_enabled() -> bool;
    JVM_ReportFinalizationComplete => note_finalized() -> ();
    JVM_HasReferencePendingList => has_pending() -> bool;
    JVM_GetAndClearReferencePendingList => take_pending() -> Option<Handle>;
    JVM_WaitForReferencePendingList => wait_for_pending() -> ();
}

/// Only the later updates of JDK 21 and 25 ask the VM for it.
fn referent(thread: &mut Thread, reference: Handle) -> Result<Option<Handle>> {
    Ok(thread.root_nullable(reference.get(thread).get(&jdk::REFERENCE_REFERENT)))
}

fn refers_to(thread: &mut Thread, reference: Handle, object: Option<Handle>) -> Result<bool> {
    Ok(reference.get(thread).get(&jdk::REFERENCE_REFERENT) == object.map(|object| object.get(thread)))
}

fn clear(thread: &mut Thread, reference: Handle) -> Result<()> {
    reference.get(thread).set(&jdk::REFERENCE_REFERENT, None);
    Ok(())
}

fn has_pending(_: &mut Thread) -> Result<bool> {
    Ok(collection::has_pending_references())
}

fn take_pending(thread: &mut Thread) -> Result<Option<Handle>> {
    Ok(collection::take_pending_references(thread))
}

fn wait_for_pending(thread: &mut Thread) -> Result<()> {
    collection::wait_for_pending_references(thread);
    Ok(())
}

fn is_finalization_enabled(_: &mut Thread) -> Result<bool> {
    Ok(vm().settings.finalization)
}

/// Only the flight recorder's statistics want to know.
fn note_finalized(_: &mut Thread) -> Result<()> {
    Ok(())
}
