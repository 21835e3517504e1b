//! Read access to a river's site, and checks of its completeness.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use super::{Cipher, River, decompress_gzip, get_strings, iter_array};

/// File contents by path, relative to the river's directory.
type SiteFiles = BTreeMap<String, Vec<u8>>;

/// Returns true if `text` occurs in the path or the content of one of `files`.
pub fn contains_text(files: &SiteFiles, text: &str) -> bool {
    files
        .iter()
        .any(|(path, bytes)| path.contains(text) || memchr::memmem::find(bytes, text.as_bytes()).is_some())
}

impl River {
    /// Returns the last path segment of the pairing link, which is the path token in `link` mode.
    pub fn get_path_token(&self) -> String {
        let link = self.get_link();
        let front_page_url = link.split('#').next().unwrap();
        front_page_url.trim_end_matches('/').rsplit('/').next().unwrap().to_owned()
    }

    /// Returns the directory of the front page, relative to the river's directory.
    pub fn get_home_directory(&self) -> String {
        format!("site/{}", self.get_path_token())
    }

    pub fn read_front_page(&self) -> String {
        self.read_file(&format!("{}/index.html", self.get_home_directory()))
    }

    pub fn read_manifest(&self) -> Value {
        serde_json::from_str(&self.read_file(&format!("{}/manifest.json", self.get_home_directory())))
            .unwrap()
    }

    /// Returns every file of the site, with gzip files decompressed. Panics if there is no site.
    pub fn read_site_files(&self) -> SiteFiles {
        assert!(self.get_path("site").is_dir(), "the site directory does not exist");
        let mut files = SiteFiles::new();
        for name in self.list_files().into_iter().filter(|name| name.starts_with("site/")) {
            let mut bytes = fs::read(self.get_path(&name)).unwrap();
            if bytes.starts_with(b"\x1f\x8b\x08\0") {
                bytes = decompress_gzip(&bytes).unwrap();
            }
            files.insert(name, bytes);
        }
        files
    }

    /// Returns the plaintext of an encrypted site, or `None` if the key in `link` does not decrypt it.
    pub fn decrypt_site_files(&self, link: &str) -> Option<SiteFiles> {
        let cipher = Cipher::from_link(link);
        let mut files = SiteFiles::new();
        for (path, bytes) in self.read_site_files() {
            let plaintext = match path.split('/').nth(1).unwrap() {
                "manifest.json" => cipher.decrypt_base64(parse_json(&bytes)["sealed"].as_str()?)?,
                "data" => decompress_gzip(&cipher.decrypt_bytes(bytes)?).unwrap(),
                "images" => cipher.decrypt_bytes(bytes)?,
                _ => bytes,
            };
            files.insert(path, plaintext);
        }
        Some(files)
    }

    pub fn site_contains(&self, text: &str) -> bool {
        contains_text(&self.read_site_files(), text)
    }

    /// Asserts that a `link` site is complete and returns its sorted titles. Returns none before the first build.
    pub fn read_published_titles(&self) -> Vec<String> {
        let mut titles = Vec::new();
        for entry in fs::read_dir(self.get_path("site")).into_iter().flatten() {
            let directory = entry.unwrap().path();
            if !directory.join("manifest.json").exists() {
                continue;
            }
            let read_file =
                |path: &str| fs::read(directory.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"));
            assert!(read_file("index.html").trim_ascii_end().ends_with(b"</html>"));
            titles.extend(read_site_titles(&read_file));
        }
        titles
    }

    /// Asserts that the database and the site are intact and have the same titles. Returns those, sorted.
    #[track_caller]
    pub fn check_consistency(&self) -> Vec<String> {
        self.check_database_integrity();
        let mut titles = self.query_titles("");
        titles.sort();
        assert!(titles == self.read_published_titles(), "the site and the database have different titles");
        titles
    }
}

fn parse_json(bytes: &[u8]) -> Value {
    serde_json::from_slice(bytes).unwrap()
}

/// Returns the strings in `value`, which may be a string, an array, an object or null.
fn collect_names(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(array) => array.iter().flat_map(collect_names).collect(),
        Value::Object(object) => object.values().flat_map(collect_names).collect(),
        scalar => scalar.as_str().into_iter().collect(),
    }
}

/// Reads and decompresses every file that the manifest references, and returns the sorted item titles.
/// `read_file` receives paths relative to the front page.
pub fn read_site_titles(read_file: &dyn Fn(&str) -> Vec<u8>) -> Vec<String> {
    let read_data = |name: &str| decompress_gzip(&read_file(&format!("data/{name}.bin"))).unwrap();
    let manifest = parse_json(&read_file("manifest.json"));
    for name in collect_names(&manifest["assetFiles"]) {
        assert!(!read_file(&format!("{}{name}", manifest["assets"].as_str().unwrap())).is_empty(), "{name}");
    }
    for name in ["marks", "copies"].iter().flat_map(|key| collect_names(&manifest[key])) {
        assert_eq!(parse_json(&read_data(name))["format"], "riverlet-marks");
    }
    let search_segments = iter_array(&manifest["search"]).map(|segment| &segment["name"]);
    for name in search_segments.chain([&manifest["patch"]]).flat_map(collect_names) {
        for chunk_index in 0..iter_array(&parse_json(&read_data(name))["starts"]).len() {
            read_data(&format!("{name}-{chunk_index}"));
        }
    }

    let mut catalog_headers = Vec::new();
    for name in collect_names(&manifest["catalog"]) {
        let block = read_data(name);
        let (header_length, rest) = block.split_first_chunk().unwrap();
        catalog_headers.push(parse_json(&rest[..u32::from_le_bytes(*header_length) as usize]));
    }
    let read_pack_titles = |kind: &str| -> Vec<String> {
        let pack_names = catalog_headers.iter().flat_map(|header| collect_names(&header[kind]));
        pack_names.flat_map(|name| get_strings(&parse_json(&read_data(name)), "title")).collect()
    };
    let mut titles = read_pack_titles("cards");
    assert!(titles == read_pack_titles("bodies"), "the card packs and the body packs have different titles");
    titles.sort();
    titles
}
