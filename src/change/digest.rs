//! Short hashes that are the same on every machine and in every version.

pub type Digest = u64;

/// Gathers small pieces, which are far cheaper to hash at once.
#[derive(Clone, Default)]
pub struct Digester(Vec<u8>);

impl Digester {
    pub fn add(&mut self, piece: impl AsRef<[u8]>) -> &mut Digester {
        self.0.extend_from_slice(piece.as_ref());
        self.0.push(0xff);
        self
    }

    pub fn finish(&self) -> Digest {
        let hash = blake3::hash(&self.0);
        let first = hash.as_bytes().first_chunk().expect("a hash has 32 bytes");
        Digest::from_le_bytes(*first)
    }
}

pub fn digest(piece: impl AsRef<[u8]>) -> Digest {
    Digester::default().add(piece).finish()
}
