//! The values of `--format`, and where each one goes.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Format {
    /// A summary on standard output
    Terminal,
    /// The evidence document, meant for git
    Markdown,
    /// The whole kill matrix
    Json,
    /// One web page that works offline
    Html,
    /// Annotations and a step summary for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML
    Junit,
    /// A GitLab code quality report
    Gitlab,
    /// Stryker's mutation report
    Stryker,
    /// The folder that cargo-mutants writes
    MutantsOut,
}

impl Format {
    /// Its name in the output folder; `None` if it is printed. That of `mutants-out` is a folder.
    pub fn file_name(self) -> Option<&'static str> {
        match self {
            Format::Terminal | Format::Github => None,
            Format::Markdown => Some("evidence.md"),
            Format::Json => Some(crate::evidence::EVIDENCE_FILE),
            Format::Html => Some("report.html"),
            Format::Sarif => Some("touchstone.sarif"),
            Format::Junit => Some("junit.xml"),
            Format::Gitlab => Some("gl-code-quality-report.json"),
            Format::Stryker => Some("mutation-report.json"),
            Format::MutantsOut => Some("mutants.out"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::ValueEnum;

    #[test]
    fn the_manual_gives_each_format_its_file() {
        let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/formats.md");
        let manual = fs_err::read_to_string(manual).unwrap();
        for format in Format::value_variants() {
            let name = format.to_possible_value().unwrap();
            let place = format.file_name();
            let place = place.map_or("standard output".into(), |file| format!("`{file}"));
            let row = format!("| `{}` | {place}", name.get_name());
            assert!(manual.contains(&row), "docs/formats.md lacks {row}");
        }
    }
}
