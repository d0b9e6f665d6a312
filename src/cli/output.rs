//! The output folder: finds it, and writes reports so that each is whole or not there.

use super::arguments::StoredEvidence;
use super::draft::{Draft, remove_old_drafts};
use super::session::Session;
use super::stored::read_evidence;
use super::{Exit, console};
use crate::analysis::{self, GateReport, GateVerdict};
use crate::evidence::{Accepted, EVIDENCE_FILE, Evidence};
use crate::project::git;
use crate::report::{self, Format, Gated, ci, terminal};
use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::{BTreeSet, HashSet};
use std::io::Write;

const SPECS_PAGE: &str = "specs.md";
/// The folder of `evidence.md`'s detail pages.
const PAGES: &str = "evidence";

pub struct Output<'a> {
    session: &'a Session,
    folder: Utf8PathBuf,
}

pub fn gate(session: &Session, evidence: &Evidence, accepted: &Accepted) -> GateReport {
    let today = jiff::tz::Offset::UTC
        .to_datetime(jiff::Timestamp::now())
        .date();
    analysis::gate(evidence, &session.config.config.gate, accepted, today)
}

pub fn exit_of(gate: &GateReport) -> Exit {
    match gate.verdict() {
        GateVerdict::Holds => Exit::Holds,
        GateVerdict::Fails => Exit::Fails,
        GateVerdict::Refused => Exit::BadInput,
    }
}

/// Adds the format of the CI system that this runs on.
pub fn with_ci(formats: &[Format]) -> Vec<Format> {
    let on_github = std::env::var("GITHUB_ACTIONS").is_ok_and(|value| value == "true");
    formats
        .iter()
        .copied()
        .chain(on_github.then_some(Format::Github))
        .collect()
}

impl<'a> Output<'a> {
    /// Makes sure that the folder can be written, before a run's time is spent.
    pub fn prepare(session: &'a Session, folder: Utf8PathBuf) -> Result<Output<'a>> {
        crate::exec::refuse_symlinks(&session.folder())?;
        let try_writing =
            || fs_err::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
        try_writing().with_context(|| format!("cannot write to the output folder `{folder}`"))?;
        remove_old_drafts(&folder);
        Ok(Output { session, folder })
    }

    /// The folder that was named, or else the one that the last run wrote.
    pub fn of_last_run(session: &'a Session, stored: &StoredEvidence) -> Output<'a> {
        let written = |folder: &Utf8PathBuf| {
            folder
                .join(EVIDENCE_FILE)
                .metadata()
                .and_then(|found| found.modified())
                .ok()
        };
        let (full, partial) = (session.full_out(), session.partial_out());
        let last = if written(&partial) > written(&full) {
            partial
        } else {
            full
        };
        Output {
            session,
            folder: stored.out.clone().unwrap_or(last),
        }
    }

    /// The folder that was named, or else that of full runs.
    pub fn of_full_run(session: &'a Session, stored: &StoredEvidence) -> Output<'a> {
        Output {
            session,
            folder: stored.out.clone().unwrap_or_else(|| session.full_out()),
        }
    }

    pub fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    pub fn has_evidence(&self) -> bool {
        self.folder.join(EVIDENCE_FILE).exists()
    }

    pub fn read(&self) -> Result<Evidence> {
        if !self.has_evidence() {
            bail!(
                "there is no evidence in `{}`\nhelp: run `cargo touchstone mutate` first, or name its folder with --out",
                shown(&self.folder)
            );
        }
        read_evidence(&self.folder.join(EVIDENCE_FILE))
    }

    /// Why the evidence cannot speak for today's sources, if it cannot.
    pub fn staleness(&self, evidence: &Evidence) -> Result<Option<String>> {
        let is_stale =
            self.session.sources_hash(&self.session.lab(&self.folder)?) != evidence.scope.sources;
        Ok(is_stale.then(|| format!("the evidence in `{}` was made from other sources; run `cargo touchstone mutate` again", shown(&self.folder))))
    }

    /// Every file is written in full before any takes the place of an older one.
    pub fn publish(
        &self,
        evidence: &Evidence,
        gate: &GateReport,
        accepted: &Accepted,
        formats: &[Format],
    ) -> Result<()> {
        if self.folder.starts_with(self.session.folder()) {
            crate::exec::refuse_symlinks(&self.session.folder())?;
        }
        let run = Gated::new(evidence, gate, accepted);
        let formats: BTreeSet<Format> = formats.iter().copied().collect();
        let mut drafts = Vec::new();
        for &format in &formats {
            if format == Format::Json {
                drafts.push(Draft::new(&self.folder, EVIDENCE_FILE, |file| {
                    Ok(serde_json::to_writer(file, evidence)?)
                })?);
            }
            for (name, text) in self.files(format, &run)? {
                drafts.push(Draft::new(&self.folder, &name, |file| {
                    Ok(file.write_all(text.as_bytes())?)
                })?);
            }
        }
        let written: HashSet<Utf8PathBuf> = drafts
            .into_iter()
            .map(Draft::commit)
            .collect::<Result<_>>()?;
        if formats.contains(&Format::Markdown) {
            self.stored_pages()
                .iter()
                .filter(|page| !written.contains(*page))
                .try_for_each(fs_err::remove_file)?;
        }
        if formats.contains(&Format::Terminal) {
            console::print(
                &[
                    terminal::survivors(&run),
                    terminal::summary(evidence),
                    report::gate_text(gate),
                ]
                .join("\n"),
            );
        }
        if formats.contains(&Format::Github) {
            self.tell_github(&run)?;
        }
        for name in formats.iter().filter_map(|format| format.file_name()) {
            console::status("Wrote", shown(&self.folder.join(name)).as_str());
        }
        if let Some(step) =
            terminal::next_step(&run).filter(|_| formats.contains(&Format::Terminal))
        {
            console::status("Next", &step);
        }
        Ok(())
    }

    /// The Markdown documents that are not as this evidence would have them.
    pub fn stale_pages(&self, evidence: &Evidence, gate: &GateReport) -> Vec<Utf8PathBuf> {
        let wanted: Vec<(Utf8PathBuf, String)> = self
            .pages(evidence, gate)
            .into_iter()
            .map(|(name, text)| (self.folder.join(name), text))
            .collect();
        // git may have checked them out with CRLF.
        let differs = |(path, text): &&(Utf8PathBuf, String)| {
            !fs_err::read_to_string(path).is_ok_and(|stored| stored.lines().eq(text.lines()))
        };
        let paths: HashSet<_> = wanted.iter().map(|(path, _)| path).collect();
        let extra = (self.stored_pages().into_iter()).filter(|page| !paths.contains(page));
        wanted
            .iter()
            .filter(differs)
            .map(|(path, _)| path.clone())
            .chain(extra)
            .map(|path| shown(&path))
            .collect()
    }

    fn files(&self, format: Format, run: &Gated) -> Result<Vec<(String, String)>> {
        let name = format.file_name().unwrap_or_default();
        let sources = |path: &str| self.session.source_text(path);
        let text = match format {
            Format::Terminal | Format::Github | Format::Json => return Ok(Vec::new()),
            Format::Markdown => return Ok(self.pages(run.evidence, run.gate)),
            Format::MutantsOut => {
                return Ok(ci::mutants_out(run.evidence)
                    .map(|(file, text)| (format!("{name}/{file}"), text))
                    .into());
            }
            Format::Html => report::html(run, &sources),
            Format::Sarif => ci::sarif(run, &self.workspace_in_repository()),
            Format::Junit => ci::junit(run),
            Format::Gitlab => ci::gitlab(run, &self.workspace_in_repository()),
            Format::Stryker => ci::stryker(run, &sources)?,
        };
        Ok(vec![(name.to_owned(), text)])
    }

    fn pages(&self, evidence: &Evidence, gate: &GateReport) -> Vec<(String, String)> {
        let mut pages = report::markdown::pages(
            evidence,
            gate.verdict() == GateVerdict::Holds,
            &report::gate_lines(gate),
        );
        if !evidence.specs.files.is_empty() {
            let folder = self
                .folder
                .canonicalize_utf8()
                .unwrap_or_else(|_| self.folder.clone());
            let root = pathdiff::diff_utf8_paths(&self.session.project.root, folder)
                .filter(|root| root != "")
                .unwrap_or_else(|| ".".into());
            pages.push((
                SPECS_PAGE.to_owned(),
                report::specs_markdown(evidence, &root.as_str().replace('\\', "/")),
            ));
        }
        pages
    }

    /// The detail pages that are there now. A file that Touchstone did not write is never among them.
    fn stored_pages(&self) -> Vec<Utf8PathBuf> {
        let folder = self.folder.join(PAGES);
        let entries = folder
            .read_dir_utf8()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.into_path());
        let is_ours = |page: &Utf8PathBuf| {
            fs_err::read_to_string(page).is_ok_and(|text| report::markdown::is_detail_page(&text))
        };
        entries
            .filter(|page| !folder.is_symlink() && is_ours(page))
            .collect()
    }

    fn tell_github(&self, run: &Gated) -> Result<()> {
        let workspace = self.workspace_in_repository();
        console::print(&ci::github_annotations(run, &workspace));
        if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") {
            let mut summary = fs_err::OpenOptions::new()
                .create(true)
                .append(true)
                .open(path)?;
            summary.write_all(ci::github_summary(run, &workspace).as_bytes())?;
        }
        Ok(())
    }

    fn workspace_in_repository(&self) -> String {
        let root = &self.session.project.root;
        let repository = git::top_of(root).unwrap_or(root);
        root.strip_prefix(repository)
            .map_or(String::new(), |below| below.as_str().replace('\\', "/"))
    }
}

/// Relative to the current folder, if it lies below that.
pub fn shown(path: &Utf8Path) -> Utf8PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here)
        .ok()
        .filter(|below| *below != "")
        .unwrap_or(path)
        .to_owned()
}
