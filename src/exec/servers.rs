//! A worker's fork servers, of which it keeps only a few.

use camino::{Utf8Path, Utf8PathBuf};

const MAX_SERVERS: usize = 16;
/// A fault that faces more programs than there are servers would otherwise have each one ended
/// just before its next use.
const IDLE_TURNS: u64 = 256;

pub struct Servers<S> {
    kept: Vec<Kept<S>>,
    turn: u64,
}

struct Kept<S> {
    program: Utf8PathBuf,
    /// `None` if the program does not serve.
    server: Option<S>,
    last_turn: u64,
}

impl<S> Servers<S> {
    pub fn new() -> Servers<S> {
        Servers {
            kept: Vec::new(),
            turn: 0,
        }
    }

    /// Lends the program's server, if it has one or there is room to `start` one.
    pub fn take<E>(
        &mut self,
        program: &Utf8Path,
        start: impl FnOnce() -> Result<Option<S>, E>,
    ) -> Result<Option<S>, E> {
        self.turn += 1;
        if let Some(kept) = self.kept.iter_mut().find(|kept| kept.program == program) {
            kept.last_turn = self.turn;
            return Ok(kept.server.take());
        }
        if self.kept.len() >= MAX_SERVERS {
            self.kept
                .retain(|kept| kept.last_turn + IDLE_TURNS > self.turn);
        }
        if self.kept.len() >= MAX_SERVERS {
            return Ok(None);
        }
        self.kept.push(Kept {
            program: program.to_owned(),
            server: None,
            last_turn: self.turn,
        });
        start()
    }

    pub fn give_back(&mut self, program: &Utf8Path, server: S) {
        if let Some(kept) = self.kept.iter_mut().find(|kept| kept.program == program) {
            kept.server = Some(server);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many servers were started, and how many turns had one.
    fn serve(turns: impl Iterator<Item = usize>) -> (usize, usize) {
        let (mut servers, mut started, mut served) = (Servers::new(), 0, 0);
        for program in turns.map(|number| Utf8PathBuf::from(number.to_string())) {
            let start = || {
                started += 1;
                Ok::<_, ()>(Some(()))
            };
            if let Some(server) = servers.take(&program, start).unwrap() {
                served += 1;
                servers.give_back(&program, server);
            }
        }
        (started, served)
    }

    #[test]
    fn servers_in_use_are_kept_and_idle_ones_make_room() {
        assert_eq!(serve((0..20).cycle().take(2000)), (16, 1600));
        assert_eq!(
            serve((0..20).flat_map(|program| [program; 100])),
            (20, 2000)
        );
    }
}
