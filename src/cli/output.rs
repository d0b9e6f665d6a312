//! The output folder: finds it, and writes reports so that each is whole or not there.

use super::arguments::StoredEvidence;
use super::draft::{Draft, remove_old_drafts};
use super::session::Session;
use super::stored::read_evidence;
use super::{Exit, console, ownership};
use crate::analysis;
use crate::evidence::{Accepted, EVIDENCE_FILE, Evidence, SUGGESTIONS_FILE, Suggestions};
use crate::exec::{self, Lab};
use crate::project::git;
use crate::report::json::Message;
use crate::report::{self, Format, Gated, ci, terminal};
use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use std::collections::{BTreeSet, HashSet};
use std::io::Write;

const SPECS_PAGE: &str = "specs.md";
/// The folder of `evidence.md`'s detail pages.
const PAGES: &str = "evidence";

pub struct Output<'a> {
    session: &'a Session,
    folder: Utf8PathBuf,
}

impl<'a> Output<'a> {
    /// Makes sure that the folder can be written, before a run's time is spent.
    pub fn prepare(session: &'a Session, folder: Utf8PathBuf) -> Result<Output<'a>> {
        exec::refuse_symlinks(&session.folder())?;
        let is_new = !folder.exists();
        let try_writing =
            || fs_err::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
        try_writing().with_context(|| format!("cannot write to the output folder `{folder}`"))?;
        // In a folder that was there, what git sees is the user's choice.
        if is_new && git::top_of(&folder.canonicalize_utf8()?).is_some() {
            fs_err::write(folder.join(".gitignore"), format!("/{EVIDENCE_FILE}\n"))?;
        }
        remove_old_drafts(&folder);
        Ok(Output { session, folder })
    }

    /// Adds the format of the CI system that this runs on.
    pub fn with_ci(&self, formats: &[Format]) -> Vec<Format> {
        let github = self.session.annotates.then_some(Format::Github);
        [formats, github.as_slice()].concat()
    }

    /// The usual reports of new evidence, with `more`.
    fn concluding(&self, more: &[Format]) -> Vec<Format> {
        let usual = vec![Format::Json, Format::Markdown, Format::Terminal];
        [self.with_ci(more), usual].concat()
    }

    /// Fails if [`Output::conclude`] could come upon a file that is not Touchstone's, before a run's time is spent.
    pub fn claim_reports(&self, more: &[Format]) -> Result<()> {
        let mut names = Vec::new();
        for format in self.concluding(more) {
            match format.file_name() {
                Some(folder) if format == Format::MutantsOut => {
                    let lists = ci::LISTS.iter().map(|it| it.0);
                    let files = lists.chain([ci::OUTCOMES, ci::MUTANTS]);
                    names.extend(files.map(|file| format!("{folder}/{file}")))
                }
                name => names.extend(name.map(str::to_owned)),
            }
        }
        let specs = &self.session.config.config.specs;
        names.extend(specs.as_ref().map(|_| SPECS_PAGE.to_owned()));
        let pages = self.folder_of_pages().filter_map(|page| {
            let name = page.file_name()?;
            report::markdown::may_name_a_page(name).then(|| format!("{PAGES}/{name}"))
        });
        self.claim(names.into_iter().chain(pages))
    }

    /// Fails if one of these files is there, and is not Touchstone's.
    pub fn claim(&self, names: impl IntoIterator<Item = impl AsRef<Utf8Path>>) -> Result<()> {
        // Even a damaged file in one of Touchstone's own folders is its own.
        if self.folder.file_name().is_some() && self.folder.parent() == Some(&self.session.folder())
        {
            return Ok(());
        }
        ownership::ensure_replaceable(names.into_iter().map(|it| shown(&self.folder.join(it))))
    }

    /// The folder that was named, or else the one that the last run wrote.
    pub fn of_last_run(session: &'a Session, stored: &StoredEvidence) -> Output<'a> {
        Output::of_latest(session, stored, session.partial_out())
    }

    /// The folder that was named, or else one with the last run that no filter narrowed.
    pub fn of_last_whole_run(session: &'a Session, stored: &StoredEvidence) -> Output<'a> {
        Output::of_latest(session, stored, session.last_whole_run())
    }

    fn of_latest(session: &'a Session, stored: &StoredEvidence, other: Utf8PathBuf) -> Output<'a> {
        let written =
            |folder: &Utf8PathBuf| folder.join(EVIDENCE_FILE).metadata().ok()?.modified().ok();
        let last = std::cmp::max_by_key(other, session.full_out(), written);
        let folder = stored.out.clone().unwrap_or(last);
        Output { session, folder }
    }

    /// The folder that was named, or else that of full runs.
    pub fn of_full_run(session: &'a Session, stored: &StoredEvidence) -> Output<'a> {
        let folder = stored.out.clone().unwrap_or_else(|| session.full_out());
        Output { session, folder }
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

    /// With its suggestions. Stale evidence may be looked at, so it only gets a warning.
    pub fn read_to_show(&self) -> Result<Evidence> {
        let mut evidence = self.read()?;
        console::warnings(self.staleness(&evidence)?);
        // A file that is missing or damaged counts as none, since `suggest` can make it again.
        let stored = std::fs::read(self.session.folder().join(SUGGESTIONS_FILE));
        if let Ok(found) = serde_json::from_slice::<Suggestions>(&stored.unwrap_or_default()) {
            found.attach_to(&mut evidence);
        }
        Ok(evidence)
    }

    /// Why the evidence cannot speak for today's sources, if it cannot.
    pub fn staleness(&self, evidence: &Evidence) -> Result<Option<String>> {
        Ok(self.staleness_in(&self.session.lab(&self.folder)?, evidence))
    }

    /// The same for a caller that has a lab, since making one walks the whole project.
    pub fn staleness_in(&self, lab: &Lab, evidence: &Evidence) -> Option<String> {
        let is_stale = self.session.sources_hash(lab) != evidence.scope.sources;
        is_stale.then(|| format!("the evidence in `{}` was made from other sources; run `cargo touchstone mutate` again", shown(&self.folder)))
    }

    /// Gates new evidence, and writes the usual reports with `more`.
    pub fn conclude(
        &self,
        evidence: &Evidence,
        earlier: Option<&Evidence>,
        accepted: &Accepted,
        more: &[Format],
    ) -> Result<Exit> {
        let gate = self.session.gate(evidence, accepted);
        let run = Gated::new(evidence, &gate, accepted).after(earlier);
        self.publish(&run, &self.concluding(more))?;
        console::messages(Message::concluding(
            &run,
            &self.session.project,
            console::styles_messages(),
        ));
        if analysis::has_whole_families(evidence) {
            self.keep_as_last_whole_run()?;
        }
        Ok(Exit::of_gate(&gate))
    }

    /// Later runs with a diff need this evidence, and their own may take its place.
    fn keep_as_last_whole_run(&self) -> Result<()> {
        let mut written = fs_err::File::open(self.folder.join(EVIDENCE_FILE))?;
        let copy = |file: &mut dyn Write| Ok(std::io::copy(&mut written, file).map(drop)?);
        Draft::new(&self.session.last_whole_run(), EVIDENCE_FILE, copy)?.commit()?;
        Ok(())
    }

    /// Every file is written in full before any takes the place of an older one.
    pub fn publish(&self, run: &Gated, formats: &[Format]) -> Result<()> {
        if self.folder.starts_with(self.session.folder()) {
            exec::refuse_symlinks(&self.session.folder())?;
        }

        let formats: BTreeSet<Format> = formats.iter().copied().collect();
        let mut drafts = Vec::new();
        for &format in &formats {
            if format == Format::Json {
                self.claim([EVIDENCE_FILE])?;
                drafts.push(Draft::new(&self.folder, EVIDENCE_FILE, |file| {
                    Ok(serde_json::to_writer(file, run.evidence)?)
                })?);
            }
            let files = self.files(format, run)?;
            self.claim(files.iter().map(|(name, _)| name))?;
            for (name, text) in files {
                // These can be thousands. Even a damaged one is replaced, since `outcomes.json` speaks for it.
                drafts.push(match ownership::is_of_a_fault(&name) {
                    true => Draft::unsynced(&self.folder, &name, &text)?,
                    false => Draft::of_text(&self.folder, &name, &text)?,
                });
            }
        }
        let written: Vec<_> = drafts.into_iter().map(Draft::commit).try_collect()?;
        if formats.contains(&Format::Markdown) {
            self.other_pages(&written)
                .try_for_each(fs_err::remove_file)?;
        }
        if let Some(name) = formats
            .get(&Format::MutantsOut)
            .and_then(|it| it.file_name())
        {
            let written = HashSet::<_>::from_iter(&written);
            let mut older = ownership::files_of_faults(&self.folder.join(name));
            older.retain(|it| !written.contains(it));
            older.into_iter().try_for_each(fs_err::remove_file)?;
        }
        let mut next_step = None;
        if formats.contains(&Format::Terminal) {
            let (survivors, summary) = (terminal::survivors(run), terminal::summary(run.evidence));
            let verdict = report::gate_text(run.gate) + &terminal::since_earlier(run);
            console::print(&[survivors.text, summary, verdict].join("\n"));
            next_step = survivors.next_step;
        }
        if formats.contains(&Format::Github) {
            self.tell_github(run)?;
        }
        for name in formats.iter().filter_map(|format| format.file_name()) {
            console::status("Wrote", shown(&self.folder.join(name)).as_str());
        }
        if let Some(step) = next_step {
            console::status("Next", &step);
        }
        Ok(())
    }

    /// The Markdown documents that are not as this evidence would have them.
    pub fn stale_pages(&self, run: &Gated) -> Vec<Utf8PathBuf> {
        let (mut wanted, mut stale) = (Vec::new(), Vec::new());
        for (name, text) in self.pages(run) {
            let path = self.folder.join(name);
            // git may have checked it out with CRLF.
            if !fs_err::read_to_string(&path).is_ok_and(|stored| stored.lines().eq(text.lines())) {
                stale.push(shown(&path));
            }
            wanted.push(path);
        }
        stale.extend(self.other_pages(&wanted).map(|path| shown(&path)));
        stale
    }

    fn files(&self, format: Format, run: &Gated) -> Result<Vec<(String, String)>> {
        let name = format.file_name().unwrap_or_default();
        let project = &self.session.project;
        let sources = |path: &str| {
            let spec = || Some(&project.specs.iter().find(|it| it.path == path)?.text);
            let text = project.file(path.into()).map(|it| &it.text).or_else(spec)?;
            Some(text.as_str().to_owned())
        };
        let text = match format {
            Format::Terminal | Format::Github | Format::Json => return Ok(Vec::new()),
            Format::Markdown => return Ok(self.pages(run)),
            Format::MutantsOut => {
                let in_folder = |(file, text)| (format!("{name}/{file}"), text);
                let times = [self.session.start, jiff::Timestamp::now()];
                let files = ci::mutants_out(run.evidence, project, times);
                return Ok(files.into_iter().map(in_folder).collect());
            }
            Format::Html => report::html(run, &sources),
            Format::Sarif => ci::sarif(run, &self.workspace_in_repository()),
            Format::Junit => ci::junit(run),
            Format::Gitlab => ci::gitlab(run, &self.workspace_in_repository()),
            Format::Stryker => ci::stryker(run, &sources)?,
        };
        Ok(vec![(name.to_owned(), text)])
    }

    fn pages(&self, run: &Gated) -> Vec<(String, String)> {
        let (evidence, mut pages) = (run.evidence, report::markdown::pages(run));
        if !evidence.specs.files.is_empty() {
            let folder = self.folder.canonicalize_utf8();
            let folder = folder.as_ref().unwrap_or(&self.folder);
            let root = pathdiff::diff_utf8_paths(&self.session.project.root, folder)
                .filter(|root| root != "")
                .unwrap_or_else(|| ".".into());
            let text = report::specs_markdown(evidence, &root.as_str().replace('\\', "/"));
            pages.push((SPECS_PAGE.to_owned(), text));
        }
        pages
    }

    /// The detail pages that are there and not wanted. A file that Touchstone did not write is never among them.
    fn other_pages(&self, wanted: &[Utf8PathBuf]) -> impl Iterator<Item = Utf8PathBuf> {
        let wanted = HashSet::<_>::from_iter(wanted);
        self.folder_of_pages()
            .filter(move |page| !wanted.contains(page) && ownership::is_detail_page(page))
    }

    fn folder_of_pages(&self) -> impl Iterator<Item = Utf8PathBuf> {
        let folder = self.folder.join(PAGES);
        let entries = folder.read_dir_utf8().ok().filter(|_| !folder.is_symlink());
        let entries = entries.into_iter().flatten().flatten();
        entries.map(|entry| entry.into_path())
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
    let below = path.strip_prefix(here).ok().filter(|below| *below != "");
    below.unwrap_or(path).to_owned()
}
