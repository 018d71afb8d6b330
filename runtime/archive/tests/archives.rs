//! Lookups in the installed JDK's image, in compressed images made by `jlink`, and in directories and jars.

use std::fs;

use merapi_archive::{Image, SearchPath};
use merapi_classfile::ClassFile;
use merapi_fixtures::{jdk_image, output_of, tool};

#[test]
fn every_class_of_the_image_is_found_under_its_own_name() {
    let image = jdk_image();
    assert!(image.classes().count() > 5000);
    for (module, name) in image.classes() {
        assert_eq!(ClassFile::parse(&image.find_class(module, &name).unwrap()).unwrap().name, name);
        assert_eq!(image.find_class(module, &[&name[..], b"?"].concat()), None);
    }
    assert_eq!(image.find_class(b"java.sql", b"java/lang/Object"), None);
}

#[test]
fn packages_belong_to_the_modules_with_files_in_them() {
    let modules = |package: &[u8]| jdk_image().modules_of(package).collect::<Vec<_>>();
    assert_eq!(modules(b"java/lang"), [b"java.base"]);
    assert_eq!(modules(b"java/util/logging"), [b"java.logging"]);
    assert!(modules(b"java").is_empty() && modules(b"no/such").is_empty() && modules(b"").is_empty());
}

#[test]
fn compressed_images_give_the_same_classes() {
    let (original, directory) = (jdk_image(), tempfile::tempdir().unwrap());
    for level in ["1", "2"] {
        let output = directory.path().join(level);
        // The filter keeps the test quick.
        let compress = format!("--compress={level}:filter=/java.base/java/util/**");
        output_of(
            tool("jlink")
                .args(["-J-XX:TieredStopAtLevel=1", "--add-modules=java.base", &compress, "--output"])
                .arg(&output),
        );
        let image = Image::open(output.join("lib/modules")).unwrap();
        assert!(image.find_resource(b"java.base", b"java/util/Map.class").unwrap().starts_with(b"\xCA\xFE\xBA\xBE"));
        for (module, name) in image.classes().filter(|(_, name)| name.starts_with(b"java/util/")) {
            assert!(image.find_class(module, &name) == original.find_class(module, &name), "{}", name.escape_ascii());
        }
        assert_eq!(image.modules_of(b"java/util").collect::<Vec<_>>(), [b"java.base"]);
    }
}

#[test]
fn a_file_that_is_no_image_is_refused() {
    let error = Image::open(std::env::current_exe().unwrap()).err().unwrap();
    assert!(error.to_string().contains("not a Java run-time image"));
}

#[test]
fn a_search_path_takes_the_first_entry_with_the_class() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path();
    for (file, text) in
        [("loose/p/A", "loose A"), ("packed/p/A", "packed A"), ("packed/p/B", "packed B"), ("Outside", "")]
    {
        let path = root.join(file).with_extension("class");
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    output_of(tool("jar").current_dir(root).args(["cf", "deflated.jar", "-C", "packed", "p"]));
    output_of(tool("jar").current_dir(root).args(["cf0", "stored.jar", "-C", "packed", "p"]));
    let mut stored = fs::read(root.join("stored.jar")).unwrap();
    let contents = stored.windows(8).position(|window| window == b"packed B").unwrap();
    stored[contents] ^= 1;
    fs::write(root.join("stored.jar"), stored).unwrap();

    let path: SearchPath =
        ["missing", "Outside.class", "loose", "deflated.jar"].iter().map(|name| root.join(name)).collect();
    let find = |name: &[u8]| path.find_class(name).unwrap().map(|found| (found.bytes, found.source.to_owned()));
    assert_eq!(find(b"p/A"), Some((b"loose A".to_vec(), root.join("loose"))));
    assert_eq!(find(b"p/B"), Some((b"packed B".to_vec(), root.join("deflated.jar"))));
    assert_eq!(find(b"p/C"), None);
    assert_eq!(find(b"../Outside"), None);

    let damaged = SearchPath::parse(root.join("stored.jar"));
    assert_eq!(damaged.find_class(b"p/A").unwrap().unwrap().bytes, b"packed A");
    assert!(damaged.find_class(b"p/B").err().unwrap().to_string().contains("stored.jar"));
}
