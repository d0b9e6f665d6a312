//! The web report: one file that works offline.
//!
//! The page holds its data as packed JSON, and `script/` draws only the part that is on screen.

mod data;

use crate::report::Gated;
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};
use std::io::BufWriter;

macro_rules! modules {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("script/", $name, ".js")))),*]
    };
}

const MODULES: &[(&str, &str)] = modules![
    "address",
    "assertions",
    "data",
    "dom",
    "faults",
    "highlight",
    "keyboard",
    "links",
    "main",
    "matrix",
    "parts",
    "rules",
    "source",
    "status",
    "summary",
    "tests"
];

const STYLE: &str = concat!(
    include_str!("style/base.css"),
    include_str!("style/parts.css"),
    include_str!("style/views.css"),
);

/// A file that `sources` does not give is listed with its faults, and without its text.
pub fn html(run: &Gated, sources: &dyn Fn(&str) -> Option<String>) -> String {
    let data = pack(&data::report(run, sources)).expect("plain data can be written to memory");
    // JSON with no `<` can neither end its `script` element nor open a comment in it.
    let modules = import_map().to_string().replace('<', "\\u003c");
    include_str!("page.html")
        .replacen("{modules}", &modules, 1)
        .replacen("{style}", STYLE, 1)
        .replacen("{data}", &data, 1)
}

/// JSON, gzipped, in base64. A browser unpacks megabytes far sooner than it reads them as HTML,
/// and base64 cannot be taken for markup.
fn pack(report: &data::Report) -> std::io::Result<String> {
    let mut json = BufWriter::new(GzEncoder::new(Vec::new(), Compression::default()));
    serde_json::to_writer(&mut json, report)?;
    Ok(BASE64_STANDARD.encode(json.into_inner()?.finish()?))
}

/// Lets the modules import one another from inside one file, with no bundler.
fn import_map() -> Value {
    let imports = MODULES.iter().map(|(name, source)| {
        let encoded = source
            .replace('%', "%25")
            .replace('#', "%23")
            .replace('\n', "%0A");
        let address = format!("data:text/javascript;charset=utf-8,{encoded}");
        (format!("report/{name}"), address)
    });
    json!({ "imports": Value::from_iter(imports) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::GateReport;
    use crate::evidence::Accepted;
    use crate::evidence::sample::{evidence, fault};

    #[test]
    fn names_and_source_cannot_leave_the_data() {
        let markup = "</script><!--<script>{style}{modules}{data}";
        let sample = evidence(&[markup], [fault(markup)]);
        let (gate, accepted) = (GateReport::default(), Accepted::default());
        let page = html(&Gated::new(&sample, &gate, &accepted), &|_| {
            Some(markup.into())
        });
        let (_, data) = page.split_once(r#"type="application/gzip">"#).unwrap();
        let packed = BASE64_STANDARD
            .decode(data.split('<').next().unwrap())
            .unwrap();
        let data: Value = serde_json::from_reader(flate2::read::GzDecoder::new(&*packed)).unwrap();
        assert_eq!(data["faults"][0]["name"], markup);
        assert_eq!(data["tests"][0]["name"], markup);
        assert_eq!(data["files"][0]["text"], markup);
        assert_eq!(page.matches("</script>").count(), 3);
    }

    #[test]
    fn every_import_is_in_the_page() {
        for (importer, source) in MODULES {
            for rest in source.split("from \"report/").skip(1) {
                let name = rest.split('"').next().unwrap();
                let is_there = MODULES.iter().any(|module| module.0 == name);
                assert!(is_there, "{importer} imports {name}");
            }
        }
    }
}
