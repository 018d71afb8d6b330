//! Helpful `NullPointerException` messages, held against HotSpot's.

use merapi_classfile::bytecode::instructions;
use merapi_classfile::{ClassFile, mutf8, null_pointer_message};
use merapi_fixtures::{compile, output_of, tool};

#[test]
fn messages_are_those_of_hotspot() {
    for debugging in ["-g", "-g:none"] {
        let directory = tempfile::tempdir().unwrap();
        let bytes = compile(directory.path(), "NullPointers", include_str!("NullPointers.java"), &[debugging]);
        let class = ClassFile::parse(&bytes).unwrap();
        let expected = output_of(tool("java").arg("-cp").arg(directory.path()).arg("NullPointers"));
        assert_eq!(expected.lines().count(), 33);
        let mut wrong = Vec::new();
        for (name, message) in expected.lines().filter_map(|line| line.split_once(' ')) {
            let method = class.methods.iter().find(|method| method.name == name.as_bytes()).unwrap();
            let code = method.code(&class.pool).unwrap();
            // A stack trace does not give the instruction, so the message must be that of one of them.
            let ours = instructions(code.bytecode).map(|(bci, _)| null_pointer_message(&class, method, &code, bci));
            let ours: Vec<_> = ours.map(|text| text.map_or("null".to_owned(), |text| mutf8::display(&text))).collect();
            if !ours.iter().any(|text| text == message) {
                wrong.push(format!("{name}: {message} is not among {ours:?}"));
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}
