//! Verdicts on class files: ours, with the JDK's image standing in for a class loader, and HotSpot's.

use std::collections::HashMap;
use std::fs;

use merapi_archive::Image;
use merapi_classfile::descriptor::package_of;
use merapi_classfile::{ClassFile, Limits, check_format, check_version, mutf8};
use merapi_fixtures::{JAVA_17, compile, jdk_image, output_of, tool};
use merapi_verifier::{Environment, VerifyError, verify};

/// Each verdict is `accepted`, or the simple name of an error with the first line of its message.
pub fn hotspot_verdicts(classes: &[Vec<u8>]) -> Vec<String> {
    let directory = tempfile::tempdir().unwrap();
    compile(directory.path(), "Judge", include_str!("../Judge.java"), &[]);
    let framed = classes.iter().flat_map(|bytes| [&(bytes.len() as u32).to_be_bytes()[..], bytes].concat());
    fs::write(directory.path().join("classes"), framed.collect::<Vec<_>>()).unwrap();
    let output = output_of(tool("java").current_dir(directory.path()).args(["-cp", ".", "Judge", "classes"]));
    let verdicts: Vec<_> = output.lines().map(str::to_owned).collect();
    assert_eq!(verdicts.len(), classes.len());
    verdicts
}

pub struct Library {
    image: Image,
    loaded: HashMap<&'static [u8], &'static ClassFile<'static>>,
}

impl Default for Library {
    fn default() -> Self {
        Self { image: jdk_image(), loaded: HashMap::new() }
    }
}

impl Library {
    pub fn verdict(&mut self, bytes: &[u8]) -> String {
        self.judge(bytes).err().unwrap_or("accepted".to_owned()).split(['\r', '\n']).next().unwrap().to_owned()
    }

    fn judge(&mut self, bytes: &[u8]) -> Result<(), String> {
        let object = ClassFile::version(&self.image.find_class(b"java.base", b"java/lang/Object").unwrap()).unwrap();
        let limits = Limits { major_version: object.0, ..JAVA_17 };
        let malformed = |error| format!("ClassFormatError: {error}");
        let version = ClassFile::version(bytes).map_err(malformed)?;
        check_version(version, limits).map_err(|error| format!("UnsupportedClassVersionError: {error}"))?;
        let class = ClassFile::parse(bytes).map_err(malformed)?;
        check_format(&class, limits).map_err(malformed)?;
        self.verify(&class)
    }

    pub fn verify(&mut self, class: &ClassFile<'_>) -> Result<(), String> {
        class.super_name.map(|name| self.load(name)).transpose()?;
        verify(class, &mut Loader { library: self, current: class }).map_err(|error| match error {
            VerifyError::Invalid(message) => format!("VerifyError: {message}"),
            VerifyError::Malformed(message) => format!("ClassFormatError: {message}"),
            VerifyError::Environment(message) => message,
        })
    }

    fn load(&mut self, name: &[u8]) -> Result<&'static ClassFile<'static>, String> {
        if let Some(class) = self.loaded.get(name) {
            return Ok(class);
        }
        let bytes = self
            .image
            .modules_of(package_of(name))
            .find_map(|module| Some(&*self.image.find_class(module, name)?.leak()));
        let bytes = bytes.ok_or_else(|| format!("NoClassDefFoundError: {}", mutf8::display(name)))?;
        let class = Box::leak(Box::new(ClassFile::parse(bytes).unwrap()));
        class.super_name.map(|name| self.load(name)).transpose()?;
        self.loaded.insert(class.name, class);
        Ok(class)
    }
}

struct Loader<'a> {
    library: &'a mut Library,
    current: &'a ClassFile<'a>,
}

/// With one loader, a name identifies a class.
#[derive(Clone, Copy)]
struct Class<'a>(&'a ClassFile<'a>);

impl PartialEq for Class<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.name == other.0.name
    }
}

impl Eq for Class<'_> {}

impl<'a> Environment for Loader<'a> {
    type Class = Class<'a>;
    type Error = String;

    fn current(&self) -> Class<'a> {
        Class(self.current)
    }

    fn load(&mut self, name: &[u8]) -> Result<Class<'a>, String> {
        self.library.load(name).map(Class)
    }

    fn name(&self, class: Class<'a>) -> &[u8] {
        class.0.name
    }

    fn is_interface(&self, class: Class<'a>) -> bool {
        class.0.access.is_interface()
    }

    fn superclass(&self, class: Class<'a>) -> Option<Class<'a>> {
        class.0.super_name.map(|name| Class(self.library.loaded[name]))
    }

    fn is_protected_elsewhere(&self, class: Class<'a>, name: &[u8], descriptor: &[u8]) -> bool {
        let mut members = class.0.methods.iter().chain(&class.0.fields);
        match members.find(|member| member.name == name && member.descriptor == descriptor) {
            Some(member) => member.access.is_protected() && package_of(class.0.name) != package_of(self.current.name),
            None => self.superclass(class).is_some_and(|parent| self.is_protected_elsewhere(parent, name, descriptor)),
        }
    }
}
