//! The locals, operands and monitors of the JDK-internal `LiveStackFrame`.

use merapi_runtime::{
    Handle, JavaFrame, Reference, Result, Thread, Value, jdk, known_classes, known_fields, known_methods, monitor,
};

use crate::management::thread_info::locked_monitors;

known_classes! {
    LIVE_FRAME = "java/lang/LiveStackFrameInfo";
}

known_fields! {
    LOCALS: Reference = LIVE_FRAME."locals";
    OPERANDS: Reference = LIVE_FRAME."operands";
    MONITORS: Reference = LIVE_FRAME."monitors";
    MODE: i32 = LIVE_FRAME."mode";
}

known_methods! {
    AS_PRIMITIVE = LIVE_FRAME."asPrimitive" "(J)Ljava/lang/LiveStackFrame$PrimitiveSlot;";
}

const INTERPRETED: i32 = 1;
const COMPILED: i32 = 2;

/// Fills in the `LiveStackFrameInfo`s from `start` on, for the activations of this thread at these `depths`.
pub fn fill(thread: &mut Thread, depths: &[usize], infos: Handle, start: usize) -> Result<()> {
    let all: Vec<JavaFrame> = thread.java_frames().collect();
    let monitors = locked_monitors(thread, (monitor::entered(thread).collect(), None), &all, all.len());
    let wanted = thread.java_frames_with_locals().enumerate().filter(|(depth, _)| depths.contains(depth));
    let taken: Vec<_> = wanted.map(|(depth, (at, home))| (depth, home.values(at), home.is_compiled())).collect();
    let (object, room) = (jdk::OBJECT.load(thread)?, start..infos.get(thread).length());
    for (index, (depth, [locals, operands], is_compiled)) in room.zip(taken) {
        let own: Vec<_> =
            monitors.iter().rev().filter(|held| held.1 == depth as i32).map(|held| held.0.into()).collect();
        for (field, values) in [(&LOCALS, locals), (&OPERANDS, operands), (&MONITORS, own)] {
            let array = thread.new_array_from(object, as_in_hotspot(values), |thread, value| match value {
                Value::Reference(object) => Ok(object),
                _ => AS_PRIMITIVE.call(thread, &[Value::Long(value.bits(thread) as i64)]).map(Value::object),
            })?;
            infos.get(thread).element(index).inspect(|info| info.set(field, Some(array.get(thread))));
        }
        infos
            .get(thread)
            .element(index)
            .inspect(|info| info.set(&MODE, if is_compiled { COMPILED } else { INTERPRETED }));
    }
    Ok(())
}

/// Moves each long and double to the second of its slots.
fn as_in_hotspot(mut values: Vec<Value>) -> Vec<Value> {
    for index in (1..values.len()).rev() {
        if matches!(values[index - 1], Value::Long(_) | Value::Double(_)) {
            values.swap(index - 1, index);
        }
    }
    values
}
