//! The loops behind strings and encoders that work on chars. An array of bytes may hold them too.

use merapi_runtime::{Primitive, Thread};

use super::{Attempt, Nullable, elements, range};
use crate::arch::with_extensions;

/// The chars that are tested at once.
const RUN: usize = 32;

pub extern "C" fn get_chars(
    _: &Thread,
    value: Nullable<'_>,
    from: i32,
    end: i32,
    target: Nullable<'_>,
    to: i32,
) -> Attempt {
    Attempt::of(|| {
        let count = end.checked_sub(from)?;
        let units = elements::<u16>(value, from, count)?;
        target?.write_as(range(to, count)?, |place| place.copy_from_slice(units)).map(|()| 0)
    })
}

/// Copies chars as bytes up to the first that is above `LAST`, which is one less than a power of two. Gives their number.
pub extern "C" fn encode<const LAST: u16>(
    _: &Thread,
    source: Nullable<'_>,
    from: i32,
    target: Nullable<'_>,
    to: i32,
    count: i32,
) -> Attempt {
    Attempt::of(|| {
        let units = elements::<u16>(source, from, count).filter(|_| source != target)?;
        // The loops for wide vectors leave most of a short text to their scalar ends.
        target?.write_as(range(to, count)?, |bytes: &mut [u8]| match units.len() < 64 {
            true => narrow::<LAST>(units, bytes),
            false => with_extensions(
                #[inline(always)]
                |_| narrow::<LAST>(units, bytes),
            ),
        })
    })
}

#[inline(always)]
fn narrow<const LAST: u16>(units: &[u16], bytes: &mut [u8]) -> i32 {
    let all_fit = |units: &[u16]| units.iter().fold(0, |all, unit| all | unit) <= LAST;
    let whole = RUN * units.as_chunks::<RUN>().0.iter().take_while(|run| all_fit(*run)).count();
    let next = &units[whole..units.len().min(whole + RUN)];
    let fitting =
        whole + if all_fit(next) { next.len() } else { next.iter().take_while(|&&unit| unit <= LAST).count() };
    bytes.iter_mut().zip(&units[..fitting]).for_each(|(byte, &unit)| *byte = unit as u8);
    fitting as i32
}

/// Searches chars for a text that is kept as `T`. Only places where both its ends match are looked at further.
pub extern "C" fn index_of<T: Primitive + Into<u16>>(
    _: &Thread,
    value: Nullable<'_>,
    end: i32,
    wanted: Nullable<'_>,
    count: i32,
    from: i32,
) -> Attempt {
    Attempt::of(|| {
        let (text, wanted) = (elements::<u16>(value, from, end.checked_sub(from)?)?, elements::<T>(wanted, 0, count)?);
        let (first, last): (u16, u16) = ((*wanted.first()?).into(), (*wanted.last()?).into());
        let lasts = text.get(wanted.len() - 1..).unwrap_or_default();
        let is_match = |&at: &usize| text[at..].iter().zip(wanted).all(|(&unit, &other)| unit == other.into());
        let found = with_extensions(
            #[inline(always)]
            |_| {
                let runs = text.as_chunks::<RUN>().0.iter().zip(lasts.as_chunks::<RUN>().0);
                for (start, (heads, tails)) in (0..).step_by(RUN).zip(runs) {
                    let may_match =
                        heads.iter().zip(tails).fold(false, |any, (&a, &b)| any | (a == first) & (b == last));
                    if may_match && let Some(at) = (start..start + RUN).find(is_match) {
                        return Some(at);
                    }
                }
                (lasts.len() / RUN * RUN..lasts.len()).find(is_match)
            },
        );
        Some(found.map_or(-1, |at| from + at as i32))
    })
}
