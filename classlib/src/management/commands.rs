//! Diagnostic commands, as `jcmd` names them. Their output has HotSpot's layout, which tools parse.

use std::ffi::CStr;

use foldhash::HashMap;
use merapi_runtime::classfile::mutf8;
use merapi_runtime::heap::Request;
use merapi_runtime::jdk::{self, SYSTEM};
use merapi_runtime::memory::{collection, for_each_reachable};
use merapi_runtime::{Class, Result, Thread, Thrown, known_classes, known_methods, vm};

use super::{flags, locks, pools};
use crate::lang::thread_dump;
use crate::library::{library, options};

known_classes! {
    pub VM_SUPPORT = "jdk/internal/vm/VMSupport";
}

known_methods! {
    pub SERIALIZE_PROPERTIES = VM_SUPPORT."serializePropertiesToByteArray" "()[B";
    RUN_FINALIZATION = SYSTEM."runFinalization" "()V";
}

pub struct Command {
    pub name: &'static CStr,
    pub description: &'static CStr,
    pub impact: &'static CStr,
    /// The class, name and action of the permission that a security manager asks for. An empty one is absent.
    pub permission: [&'static CStr; 3],
    /// Those that start with a dash are switches. The others are given by position, in this order.
    pub parameters: &'static [Parameter],
    run: fn(&mut Thread, &Given) -> Result<String>,
}

pub struct Parameter {
    pub name: &'static CStr,
    pub description: &'static CStr,
    pub is_mandatory: bool,
}

impl Parameter {
    pub fn is_switch(&self) -> bool {
        self.name.to_bytes().starts_with(b"-")
    }
}

const fn optional(name: &'static CStr, description: &'static CStr) -> Parameter {
    Parameter { name, description, is_mandatory: false }
}

const fn mandatory(name: &'static CStr, description: &'static CStr) -> Parameter {
    Parameter { name, description, is_mandatory: true }
}

const fn command(
    name: &'static CStr,
    description: &'static CStr,
    run: fn(&mut Thread, &Given) -> Result<String>,
) -> Command {
    Command { name, description, impact: c"Low", permission: MONITOR, parameters: &[], run }
}

const MONITOR: [&CStr; 3] = [c"java.lang.management.ManagementPermission", c"monitor", c""];
const CONTROL: [&CStr; 3] = [MONITOR[0], c"control", c""];
const NO_PERMISSION: [&CStr; 3] = [c""; 3];
const PROPERTY: &CStr = c"java.util.PropertyPermission";

#[rustfmt::skip]
pub static COMMANDS: &[Command] = &[
    Command {
        impact: c"High: walks the whole heap",
        parameters: &[optional(c"-all", c"Do not collect first")],
        ..command(c"GC.class_histogram", c"Count the objects of each class and their bytes.", class_histogram)
    },
    Command {
        impact: c"High: walks the whole heap",
        permission: CONTROL,
        parameters: &[optional(c"-all", c"Do not collect first"), mandatory(c"filename", c"The file to create")],
        ..command(c"GC.heap_dump", c"Write an HPROF heap dump.", |thread, given| {
            Ok(super::dump_and_report(thread, given.values[0].as_ref(), !given.has("-all")))
        })
    },
    command(c"GC.heap_info", c"Print the size and use of each memory pool.", heap_info),
    Command {
        impact: c"Medium: depends on what is in the heap",
        permission: NO_PERMISSION,
        ..command(c"GC.run", c"Collect the whole heap.", |thread, _| {
            collection::collect(thread, Request::Full);
            Ok(String::new())
        })
    },
    Command {
        impact: c"Medium: depends on the finalizers",
        permission: NO_PERMISSION,
        ..command(c"GC.run_finalization", c"Run the finalizers that are due.",
            |thread, _| RUN_FINALIZATION.call(thread, &[]).map(|_| String::new()))
    },
    Command {
        impact: c"Medium: depends on the number of threads",
        parameters: &[optional(c"-l", c"List the java.util.concurrent locks that are held"), optional(c"-e", c"Accepted, without effect")],
        ..command(c"Thread.print", c"Print the stack of every thread.", print_threads)
    },
    command(c"VM.command_line", c"Print the options that the VM was started with.", command_line),
    command(c"VM.dynlibs", c"Print the files that are mapped into the process.",
        |_, _| Ok(std::fs::read_to_string("/proc/self/maps").unwrap_or_else(|error| format!("{error}\n")))),
    Command {
        parameters: &[optional(c"-all", c"Include those that have their default value")],
        ..command(c"VM.flags", c"Print the flags that have been set.", |_, given| {
            let shown = flags::all().into_iter().filter(|flag| given.has("-all") || !flag.is_default());
            Ok(shown.map(|flag| format!("{flag} ")).collect::<String>() + "\n")
        })
    },
    Command {
        permission: CONTROL,
        parameters: &[mandatory(c"flag name", c"The flag to set"), mandatory(c"string value", c"Its new value")],
        ..command(c"VM.set_flag", c"Set a writable flag.",
            |_, given| Ok(flags::set(given.values[0], given.values[1]).err().map(|reason| reason + "\n").unwrap_or_default()))
    },
    Command {
        permission: [PROPERTY, c"*", c"read"],
        ..command(c"VM.system_properties", c"Print the system properties.", |thread, _| {
            let text = SERIALIZE_PROPERTIES.call(thread, &[])?.object();
            Ok(text.map(|text| String::from_utf8_lossy(text.get(thread).as_slice()).into()).unwrap_or_default())
        })
    },
    Command {
        permission: NO_PERMISSION,
        ..command(c"VM.uptime", c"Print the time since the VM started.",
            |_, _| Ok(format!("{:.3} s\n", vm().started.elapsed().as_secs_f64())))
    },
    Command {
        permission: [PROPERTY, c"java.vm.version", c"read"],
        ..command(c"VM.version", c"Print the versions of the VM and the JDK.",
            |_, _| Ok(format!("Merapi 64-Bit VM version {}\nJDK {}\n", env!("CARGO_PKG_VERSION"), library().jdk.version)))
    },
    Command {
        permission: NO_PERMISSION,
        parameters: &[optional(c"-all", c"Give the description of each"), optional(c"command name", c"The command to describe")],
        ..command(c"help", c"List the commands, or describe one.", help)
    },
];

/// The switches that are on, and the other arguments.
#[derive(Default)]
struct Given<'a> {
    switches: Vec<&'a str>,
    values: Vec<&'a str>,
}

impl Given<'_> {
    fn has(&self, switch: &str) -> bool {
        self.switches.contains(&switch)
    }
}

fn text(text: &CStr) -> &str {
    text.to_str().unwrap_or_default()
}

fn refuse(thread: &mut Thread, reason: &str) -> Thrown {
    thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, reason)
}

pub fn find(thread: &mut Thread, name: &str) -> Result<&'static Command> {
    COMMANDS
        .iter()
        .find(|command| text(command.name) == name)
        .ok_or_else(|| refuse(thread, "Unknown diagnostic command"))
}

/// The words of a line. Quotes at the start of one make it go on to their partner.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let line = rest.trim_start();
        let (line, end) = match line.chars().next()? {
            quote @ ('"' | '\'') => (&line[1..], quote),
            _ => (line, ' '),
        };
        let word;
        (word, rest) = line.split_once(end).unwrap_or((line, ""));
        Some(word)
    })
}

/// Runs a command with its arguments, and gives what it prints. A faulty line throws `IllegalArgumentException`.
pub fn execute_command(thread: &mut Thread, line: &str) -> Result<String> {
    let mut words = words(line.trim());
    let command = find(thread, words.next().unwrap_or_default())?;
    let given = command.parse(words).map_err(|reason| refuse(thread, &reason))?;
    (command.run)(thread, &given)
}

impl Command {
    fn parse<'a>(&self, words: impl Iterator<Item = &'a str>) -> std::result::Result<Given<'a>, String> {
        let (mut given, mut positional) = (Given::default(), self.parameters.iter().filter(|it| !it.is_switch()));
        for word in words {
            let (name, value) = word.split_once('=').unwrap_or((word, "true"));
            if self.parameters.iter().any(|parameter| parameter.is_switch() && text(parameter.name) == name) {
                let is_on =
                    value.to_lowercase().parse().map_err(|_| format!("{name} must be true or false, not {value}"))?;
                given.switches.extend(bool::then_some(is_on, name));
            } else if self.parameters.is_empty() {
                return Err("The argument list of this diagnostic command should be empty.".into());
            } else {
                positional.next().ok_or(format!("Unknown argument '{name}' in diagnostic command."))?;
                given.values.push(word);
            }
        }
        match positional.find(|parameter| parameter.is_mandatory) {
            Some(missing) => Err(format!("The argument '{}' is mandatory.", text(missing.name))),
            None => Ok(given),
        }
    }
}

fn help(_: &mut Thread, given: &Given) -> Result<String> {
    let Some(&name) = given.values.first() else {
        let line = |command: &Command| match given.has("-all") {
            true => format!("{}\n\t{}\n", text(command.name), text(command.description)),
            false => format!("{}\n", text(command.name)),
        };
        let list: String = COMMANDS.iter().map(line).collect();
        return Ok(format!("The following commands are available:\n{list}\nUse 'help <command>' to learn more.\n"));
    };
    let Some(command) = COMMANDS.iter().find(|command| text(command.name) == name) else {
        return Ok(format!("Help unavailable : '{name}' : No such command\n"));
    };
    let (mut syntax, mut details) = (name.to_owned(), String::new());
    for parameter in command.parameters {
        let word =
            if parameter.is_switch() { text(parameter.name).into() } else { format!("<{}>", text(parameter.name)) };
        details += &format!("\t{word} : {}\n", text(parameter.description));
        syntax += &if parameter.is_mandatory { format!(" {word}") } else { format!(" [{word}]") };
    }
    Ok(format!(
        "{name}\n{}\n\nImpact: {}\n\nSyntax: {syntax}\n{details}",
        text(command.description),
        text(command.impact)
    ))
}

fn class_histogram(thread: &mut Thread, given: &Given) -> Result<String> {
    if !given.has("-all") {
        collection::collect(thread, Request::Full);
    }
    let mut counts: HashMap<&'static Class, [usize; 2]> = HashMap::default();
    thread.stop_world(|world| {
        for_each_reachable(world, |_, object| {
            let [bytes, instances] = counts.entry(object.class()).or_default();
            (*bytes, *instances) = (*bytes + object.as_object_ref().size(), *instances + 1);
        });
    });
    let mut rows: Vec<_> = counts.into_iter().collect();
    rows.sort_by_key(|&(class, [bytes, _])| (std::cmp::Reverse(bytes), class.name));
    let mut table = format!(" num     #instances         #bytes  class name (module)\n{}\n", "-".repeat(55));
    for (rank, (class, [bytes, instances])) in (1..).zip(&rows) {
        let version = class.module().version().map(|version| format!("@{version}")).unwrap_or_default();
        let module =
            class.module().name.map(|name| format!(" ({}{version})", mutf8::display(name))).unwrap_or_default();
        table += &format!("{rank:4}: {instances:13}  {bytes:13}  {class}{module}\n");
    }
    let [bytes, instances] = [0, 1].map(|column| rows.iter().map(|row| row.1[column]).sum::<usize>());
    Ok(table + &format!("Total {instances:13}  {bytes:13}\n"))
}

fn heap_info(_: &mut Thread, _: &Given) -> Result<String> {
    let pools = pools::POOLS.into_iter().zip(pools::current());
    Ok(pools
        .map(|(name, pool)| format!(" {name:15} total {}K, used {}K\n", pool.committed >> 10, pool.used >> 10))
        .collect())
}

fn print_threads(thread: &mut Thread, given: &Given) -> Result<String> {
    let dump = thread_dump::text(thread);
    Ok(if given.has("-l") { dump + &thread.stop_world(locks::describe_synchronizers) } else { dump })
}

fn command_line(_: &mut Thread, _: &Given) -> Result<String> {
    let arguments: String = options().vm_arguments.iter().map(|argument| format!("{} ", argument.display())).collect();
    let property = |name| options().properties.get(name).unwrap_or_default().display().to_string();
    let (command, class_path) = (property("sun.java.command"), property("java.class.path"));
    Ok(format!(
        "VM Arguments:\njvm_args: {arguments}\njava_command: {command}\njava_class_path (initial): {class_path}\n"
    ))
}
