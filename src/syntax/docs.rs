//! Doc comments and the fences of their examples, read line by line.

/// The end of a line from its `///` or `//!` on, in a string too, which a macro may turn into docs.
pub fn doc_comment(line: &str) -> Option<&str> {
    Some(&line[line.find("///").or(line.find("//!"))?..])
}

/// The run of three or more backticks or tildes that a line starts with.
pub fn fence(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let run = |mark| &line[..line.len() - line.trim_start_matches(mark).len()];
    ['`', '~'].into_iter().map(run).find(|run| run.len() >= 3)
}

/// Whether a line ends the example that `opening` began. A shorter fence is part of the example.
pub fn closes_fence(line: &str, opening: &str) -> bool {
    fence(line).is_some_and(|run| run.starts_with(opening) && line.trim() == run)
}
