//! What the VM knows about a layer's modules, as plain data. Modules are numbered by their place in a list.

use serde::{Deserialize, Serialize};

use super::{Audience, Module};
use crate::{Handle, Thread};

#[derive(Serialize, Deserialize)]
struct AudienceImage {
    everyone: bool,
    all_unnamed: bool,
    modules: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct ModuleImage {
    is_open: bool,
    version: Option<String>,
    location: Option<String>,
    reads: AudienceImage,
    packages: Vec<Vec<u8>>,
    /// For each package.
    exports: Vec<AudienceImage>,
}

impl AudienceImage {
    fn of(audience: &Audience, all: &[&'static Module]) -> Option<AudienceImage> {
        let modules = audience.modules.iter().map(|module| all.iter().position(|other| other == module));
        Some(AudienceImage {
            everyone: audience.everyone,
            all_unnamed: audience.all_unnamed,
            modules: modules.collect::<Option<_>>()?,
        })
    }

    fn restore(&self, all: &[&'static Module]) -> Audience {
        let modules = self.modules.iter().map(|&index| all[index]).collect();
        Audience { everyone: self.everyone, all_unnamed: self.all_unnamed, modules }
    }
}

impl ModuleImage {
    /// `None` if a module has to do with one that is not listed.
    pub fn take(all: &[&'static Module]) -> Option<Vec<ModuleImage>> {
        let image = |&module: &&'static Module| {
            let (definition, mut packages) = (module.definition.get()?, module.loader.packages());
            packages.retain(|package| package.module() == module);
            Some(ModuleImage {
                is_open: definition.is_open,
                version: definition.version.clone(),
                location: definition.location.clone(),
                reads: AudienceImage::of(&module.reads.lock(), all)?,
                packages: packages.iter().map(|package| package.name.into()).collect(),
                exports: packages
                    .iter()
                    .map(|package| AudienceImage::of(&package.exports.lock(), all))
                    .collect::<Option<_>>()?,
            })
        };
        all.iter().map(image).collect()
    }

    /// Defines the modules for their `java.lang.Module`s. `None` without memory.
    pub fn define(thread: &Thread, images: &[ModuleImage], objects: &[Handle]) -> Option<Vec<&'static Module>> {
        let define = |(image, object): (&ModuleImage, &Handle)| {
            let (version, location) = (image.version.clone(), image.location.clone());
            Module::define(thread, object.get(thread), image.is_open, version, location, &image.packages)
        };
        let all: Vec<&'static Module> = images.iter().zip(objects).map(define).collect::<Option<_>>()?;
        for (image, module) in images.iter().zip(&all) {
            *module.reads.lock() = image.reads.restore(&all);
            for (name, exports) in image.packages.iter().zip(&image.exports) {
                *module.loader.package(name).exports.lock() = exports.restore(&all);
            }
        }
        Some(all)
    }
}
