//! The launcher: boots, does what the command line asks for, and ends the process as `java` would.

mod exit;
mod main_method;

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;

pub use exit::halt;
use merapi_options::{Action, Main, VersionStyle};
use merapi_runtime::classfile::BasicType;
use merapi_runtime::{Handle, Result, Thread, Value, jdk, known_classes, known_methods, string};

use crate::library::library;
use crate::{boot, options};

/// What runs a source file since JDK 25.
const SOURCE_LAUNCHER: &str = "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher";

known_classes! {
    HELPER = "sun/launcher/LauncherHelper";
    VERSION_PROPS = "java/lang/VersionProps";
}

known_methods! {
    CHECK_AND_LOAD_MAIN = HELPER."checkAndLoadMain" "(ZILjava/lang/String;)Ljava/lang/Class;";
    MAKE_PLATFORM_STRING = HELPER."makePlatformString" "(Z[B)Ljava/lang/String;";
    SHOW_SETTINGS = HELPER."showSettings" "(ZLjava/lang/String;JJJ)V";
    SHOW_RESOLVED_MODULES = HELPER."showResolvedModules" "()V";
    LIST_MODULES = HELPER."listModules" "()V";
    DESCRIBE_MODULE = HELPER."describeModule" "(Ljava/lang/String;)V";
    PRINT_VERSION = VERSION_PROPS."print" "(Z)V";
}

/// The whole life of the main thread, which has just joined a new VM.
pub fn run(thread: &mut Thread) -> ! {
    if let Action::Run(Main::Jar(path)) = &options().action {
        require_jar(path);
    }
    boot::boot(thread);
    let status = i32::from(thread.scope(act).is_err());
    exit::finish(thread, status)
}

/// The JDK's helper leaves these two messages to the launcher.
fn require_jar(path: &OsStr) {
    let fault = match File::open(path).map(merapi_archive::check_jar) {
        Ok(Ok(())) => return,
        Ok(Err(_)) => "Invalid or corrupt",
        Err(_) => "Unable to access",
    };
    merapi_runtime::report!("Error: {fault} jarfile {}", path.display());
    std::process::exit(1)
}

fn act(thread: &mut Thread) -> Result<()> {
    let options = options();
    if let Some(flag) = &options.show_settings {
        show_settings(thread, flag)?;
    }
    if options.properties.get("jdk.module.showModuleResolution").is_some_and(|value| value == "true") {
        SHOW_RESOLVED_MODULES.call(thread, &[])?;
    }
    match &options.action {
        Action::Run(main) => {
            options.show_version.map_or(Ok(()), |style| print_version(thread, style))?;
            run_main(thread, main)
        }
        Action::Version(style) => print_version(thread, *style),
        Action::ListModules => LIST_MODULES.call(thread, &[]).map(drop),
        Action::DescribeModule(name) => {
            let name = argument(thread, name)?;
            DESCRIBE_MODULE.call(thread, &[name.into()]).map(drop)
        }
        // The boot has validated the modules, and the others need no VM.
        Action::ValidateModules | Action::Help(_) | Action::Cache(_) | Action::FullVersion(_) => Ok(()),
        Action::ExtraHelp(_) | Action::MakeJdk(_) => Ok(()),
    }
}

fn print_version(thread: &mut Thread, style: VersionStyle) -> Result<()> {
    PRINT_VERSION.call(thread, &[(style == VersionStyle::Classic).into()]).map(drop)
}

fn show_settings(thread: &mut Thread, flag: &str) -> Result<()> {
    let flag = string::from_str(thread, flag)?;
    let sizes = [options().heap.initial_size, options().heap.maximum_size, options().thread_stack_size];
    let [initial, maximum, stack] = sizes.map(|size| Value::Long(size.unwrap_or(0) as i64));
    SHOW_SETTINGS.call(thread, &[true.into(), flag.into(), initial, maximum, stack]).map(drop)
}

fn argument(thread: &mut Thread, text: &OsStr) -> Result<Option<Handle>> {
    if text.is_ascii() {
        return string::from_mutf8(thread, text.as_bytes()).map(Some);
    }
    let bytes = thread.new_primitive_array(BasicType::Byte, text.as_bytes())?;
    Ok(MAKE_PLATFORM_STRING.call(thread, &[true.into(), bytes.into()])?.object())
}

fn run_main(thread: &mut Thread, main: &Main) -> Result<()> {
    let (mode, what) = main.launcher_helper_arguments();
    let what = if matches!(main, Main::Source(_)) && jdk::release() >= 25 { SOURCE_LAUNCHER.as_ref() } else { what };
    let what = argument(thread, what)?;
    let mirror = CHECK_AND_LOAD_MAIN.call(thread, &[true.into(), mode.into(), what.into()]);
    let mirror = mirror.inspect_err(|_| {
        merapi_runtime::report!("Error: A JNI error has occurred, please check your installation and try again");
    })?;
    let class = mirror.object().ok_or_else(|| thread.throw_null_pointer())?.get(thread).mirrored();
    let string_class = jdk::STRING.load(thread)?;
    let arguments = &options().program_arguments;
    let arguments = thread.new_array_from(string_class, arguments, |thread, text| argument(thread, text))?;
    if options().dry_run {
        return Ok(());
    }
    (library().hooks.before_main)(thread, library().options);
    main_method::call(thread, class, arguments)
}
