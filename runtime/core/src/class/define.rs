//! Deriving a class from a class file, as in JVMS 5.3.5.

use std::sync::atomic::{AtomicU8, Ordering};

use merapi_classfile::{Access, BasicType, ClassFile, descriptor};
use merapi_heap::{Encoding, Shape, ShapeKind};

use super::class_layout::DISPLAY_SIZE;
use super::dispatch::VtablePlan;
use super::field::{Layout, STATICS_START};
use super::{Class, InitState, Loader, Method, Package};
use crate::link::{self, LinkError};
use crate::memory::{Cohort, unloading};
use crate::{Handle, Id, Result, Thread, code, jdk, vm};

pub struct Definition<'a> {
    pub loader: &'static Loader,
    /// The name that the class must have, if the caller knows it. A hidden class is given this name.
    pub name: Option<&'a [u8]>,
    pub bytes: &'static [u8],
    pub protection_domain: Option<Handle>,
    pub hidden: Option<Hidden>,
    /// Where the bytes came from, for `-verbose:class`.
    pub source: &'a str,
}

#[derive(Clone, Copy)]
pub struct Hidden {
    pub nest_host: Option<&'static Class>,
    pub class_data: Option<Handle>,
    /// Whether the VM has written the class itself.
    pub is_trusted: bool,
    /// The loader's, or one for this class alone.
    pub cohort: &'static Cohort,
}

struct Supertypes {
    class: Option<&'static Class>,
    interfaces: Vec<&'static Class>,
}

impl Definition<'_> {
    /// Makes the class, and records it in its loader unless it is hidden. It stays loaded for the current scope.
    pub fn define(&self, thread: &mut Thread) -> Result<&'static Class> {
        self.loader.anchor(thread)?;
        unloading::collect_if_due(thread);
        match thread.scope(|thread| vm().library.transform(thread, self))? {
            Some(new) => Definition { bytes: new.bytes, ..*self }.derive(thread, new.base),
            None => self.derive(thread, self.bytes),
        }
    }

    fn derive(&self, thread: &mut Thread, base: &'static [u8]) -> Result<&'static Class> {
        let defined = thread.scope(|thread| {
            let file = self.parse(thread)?;
            let name = self.name.filter(|_| self.hidden.is_some()).unwrap_or(file.name);
            let package = self.loader.package(descriptor::package_of(name));
            if thread.defining.contains(&(self.loader, file.name)) {
                return Err(thread.throw(&jdk::CLASS_CIRCULARITY_ERROR, merapi_classfile::mutf8::display(file.name)));
            }
            thread.defining.push((self.loader, file.name));
            let supertypes = self.load_supertypes(thread, &file);
            thread.defining.pop();
            let built = self.build(file, name, package, &supertypes?);
            let (class, overridden) = thread.require_metadata(built)?;
            class.current().keep_base(base);
            link::check_hierarchy(class, &overridden).map_err(|error| error.throw(thread))?;
            class.create_mirror(thread, self.protection_domain, self.hidden.and_then(|hidden| hidden.class_data))?;
            code::note_overridden(thread, &overridden);
            self.publish(thread, class)
        });
        defined.inspect(|class| thread.keep_loaded(class))
    }

    fn cohort(&self) -> &'static Cohort {
        self.hidden.map_or(self.loader.cohort, |hidden| hidden.cohort)
    }

    fn parse(&self, thread: &mut Thread) -> Result<ClassFile<'static>> {
        let display = merapi_classfile::mutf8::display;
        let file = self.read(thread)?;
        if let Some(expected) = self.name.filter(|&name| name != file.name && self.hidden.is_none()) {
            let message = format!("{} (wrong name: {})", display(expected), display(file.name));
            return Err(thread.throw(&jdk::NO_CLASS_DEF_FOUND_ERROR, message));
        }
        if file.name.starts_with(b"java/") && !self.loader.is_privileged() {
            let package = descriptor::binary_name(descriptor::package_of(file.name));
            return Err(thread.throw(&jdk::SECURITY_EXCEPTION, format_args!("Prohibited package name: {package}")));
        }
        Ok(file)
    }

    fn load_supertypes(&self, thread: &mut Thread, file: &ClassFile<'static>) -> Result<Supertypes> {
        if thread.stack.is_exhausted(thread.stack.free) {
            return Err(thread.throw_stack_overflow());
        }
        let mut load = |name: &[u8]| {
            let class = self.loader.resolve(thread, name)?;
            link::check_for_domain(thread, self.loader, self.protection_domain, class).map(|()| class)
        };
        let interfaces = file.interfaces.iter().map(|name| load(name)).collect::<Result<_>>()?;
        Ok(Supertypes { class: file.super_name.map(load).transpose()?, interfaces })
    }

    /// The class, and the methods that it overrides. `None` without memory.
    fn build(
        &self,
        file: ClassFile<'static>,
        name: &[u8],
        package: &'static Package,
        supertypes: &Supertypes,
    ) -> Option<(&'static Class, Vec<&'static Method>)> {
        let (arena, super_class) = (&self.cohort().arena, supertypes.class);
        let file = arena.place(file.move_to(arena))?;
        let plan = VtablePlan::new(file, package, super_class);
        let vacancy = arena.reserve::<Class>(plan.length * size_of::<Id<Method>>())?;
        let id = vacancy.id();
        let name = match self.hidden {
            Some(_) => arena.place_all([name, format!("+{:#018x}", id.bits()).as_bytes()].concat().into_iter())?,
            None => file.name,
        };
        let layout = Layout::new(id, file, super_class, self.loader);
        let shape = |kind, end: u32, inherited: &[u32], is_static| {
            let references: Vec<u32> = inherited.iter().copied().chain(layout.references(is_static)).collect();
            let size = Encoding::current().align(end as usize) as u32;
            Some(Shape { size, kind, element_shift: 0, references: arena.place_all(references.into_iter())? })
        };
        let inherited = super_class.map_or(&[][..], |class| class.shape.references);
        let methods = file.methods.iter().zip(&plan.placements).enumerate();
        let methods = arena.place_all(methods.map(|(index, (member, place))| Method::new(id, index, member, place)))?;
        let finalize = methods.iter().find(|method| method.name() == b"finalize" && method.descriptor() == b"()V");
        let is_initializer = |method: &Method| {
            method.name() == b"<clinit>" && method.descriptor() == b"()V" && method.access.is_static()
        };
        let is_empty = |method: &Method| method.member.code(&file.pool).is_some_and(|code| code.bytecode.len() == 1);
        let class = vacancy.fill(Class {
            shape: shape(self.shape_kind(file, super_class), layout.instance_end, inherited, false)?,
            mirror_shape: shape(ShapeKind::Mirror, layout.statics_end, jdk::mirror_references(), true)?,
            has_finalizer: match finalize.filter(|method| method.vtable_index().is_some()) {
                Some(method) => !is_empty(method) && vm().settings.finalization,
                None => super_class.is_some_and(Class::has_finalizer),
            },
            is_hidden: self.hidden.is_some(),
            is_trusted: self.is_trusted(),
            state: AtomicU8::new(InitState::Loaded as u8),
            methods,
            initializer: methods.iter().find(|method| is_initializer(method)).map(Method::id),
            vtable_length: plan.length as u32,
            fields_end: layout.instance_end,
            all_fields: arena.place_all(layout.fields.into_iter())?,
            file: Some(file),
            ..Class::bare(id, name, file.access, (package, self.cohort()), super_class, &supertypes.interfaces)?
        });
        class.fill_tables(&plan.overrides);
        if let Some(hidden) = self.hidden {
            class.cohort.need(class.nest_host.get_or_init(|| hidden.nest_host.unwrap_or(class)).cohort);
        }
        let inherited = super_class.map_or(&[][..], Class::vtable);
        Some((class, plan.overrides.iter().map(|&(entry, _)| inherited[entry].get()).collect()))
    }

    fn shape_kind(&self, file: &ClassFile<'_>, super_class: Option<&Class>) -> ShapeKind {
        let own = jdk::special_shape(file.name).filter(|_| self.loader.is_boot());
        own.or(super_class.map(|class| class.shape.kind)).unwrap_or(ShapeKind::Instance)
    }

    fn publish(&self, thread: &mut Thread, class: &'static Class) -> Result<&'static Class> {
        let recorded = match self.hidden {
            Some(_) => class,
            None => self.loader.record(class).map_err(|error| error.throw(thread))?,
        };
        if recorded == class {
            self.loader.add_defined(class);
            // Twins are numbered in order of definition.
            vm().settings.cache.inspect(|_| _ = class.key());
            vm().engine.class_defined(class, self.source);
        } else if !self.loader.is_boot() {
            let kind = if class.is_interface() { "interface" } else { "class" };
            let (loader, place) = (self.loader, link::describe_lineage(recorded));
            let message = format!("loader {loader} attempted duplicate {kind} definition for {class}. ({place})");
            return Err(LinkError::new(&jdk::LINKAGE_ERROR, message).throw(thread));
        }
        Ok(recorded)
    }
}

impl Class {
    /// An initialised class with no members, for the caller to fill in. `None` without memory.
    pub(super) fn bare(
        id: Id<Class>,
        name: &'static [u8],
        access: Access,
        (package, cohort): (&'static Package, &'static Cohort),
        super_class: Option<&'static Class>,
        interfaces: &[&'static Class],
    ) -> Option<Class> {
        let arena = &cohort.arena;
        let mut display = super_class.map_or([0; DISPLAY_SIZE], |class| class.display);
        let is_displayed = !access.is_interface() && !name.starts_with(b"[");
        let depth = super_class.map_or(0, |class| class.display_index + 1).min(DISPLAY_SIZE as u32);
        let display_index = if is_displayed { depth } else { DISPLAY_SIZE as u32 };
        if let Some(own) = display.get_mut(display_index as usize) {
            *own = id.bits();
        }
        let inherited = super_class.map_or(&[][..], |class| class.all_interfaces);
        let mut all = inherited.to_vec();
        for interface in interfaces.iter().flat_map(|direct| std::iter::once(direct).chain(direct.all_interfaces)) {
            if !all.contains(interface) {
                all.push(interface);
            }
        }
        let shape = |kind, size, references| Shape { size, kind, element_shift: 0, references };
        Some(Class {
            shape: shape(ShapeKind::Instance, 0, &[]),
            display,
            interface_table: Default::default(),
            empty_table: 0,
            mirror: Default::default(),
            component: None,
            display_index,
            state: AtomicU8::new(InitState::Initialized as u8),
            basic_type: BasicType::Reference,
            has_finalizer: false,
            is_hidden: false,
            is_trusted: true,
            access,
            name,
            loader: package.loader,
            cohort,
            package,
            super_class,
            interfaces: arena.place_all(interfaces.iter().copied())?,
            all_interfaces: if all.len() == inherited.len() { inherited } else { arena.place_all(all.into_iter())? },
            all_fields: &[],
            methods: &[],
            initializer: None,
            vtable_length: super_class.map_or(0, |class| class.vtable_length),
            fields_end: 0,
            array: Default::default(),
            file: None,
            mirror_shape: shape(
                ShapeKind::Mirror,
                Encoding::current().align(STATICS_START as usize) as u32,
                jdk::mirror_references(),
            ),
            modifiers: Default::default(),
            key: Default::default(),
            code_fingerprint: Default::default(),
            nest_host: Default::default(),
            pool: Default::default(),
            revisions: Default::default(),
        })
    }

    #[inline(always)]
    pub fn mirror_address(&self) -> usize {
        self.mirror.load(Ordering::Relaxed)
    }
}
