//! One of several parts of a run, chosen by stable id.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// One of `count` parts of a run.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Shard {
    /// From 0.
    pub index: u32,
    pub count: u32,
}

/// Where a shard's faults stand in the whole run, which is what lets a merge miss none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShardPlan {
    /// A hash of the ids of the whole run's faults.
    pub whole: String,
    /// How many faults the whole run has.
    pub faults: u32,
    /// The place among those of each fault of this shard.
    pub places: Vec<u32>,
}

impl Shard {
    pub fn holds(self, id: &str) -> bool {
        crc32fast::hash(id.as_bytes()) % self.count == self.index
    }

    pub fn plan(self, ids: &[&str]) -> ShardPlan {
        let own = ids.iter().zip(0..).filter(|(id, _)| self.holds(id));
        ShardPlan {
            whole: blake3::hash(ids.join(" ").as_bytes()).to_hex()[..32].to_owned(),
            faults: ids.len() as u32,
            places: own.map(|(_, place)| place).collect(),
        }
    }

    /// What `left_out` says of it.
    pub fn sentence(self) -> String {
        format!("Only shard {self} was judged.")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Shard, String> {
        let numbers = text.split_once('/');
        match numbers.map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if index < count => Ok(Shard { index, count }),
            Some((Ok(_), Ok(count @ 1..))) => Err(format!(
                "shards count from 0, so the last is `{}/{count}`",
                count - 1
            )),
            _ => Err("expected K/N with K from 0 and below N, such as `0/4`".to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shard_counts_from_zero() {
        assert_eq!("3/4".parse(), Ok(Shard { index: 3, count: 4 }));
        assert!("4/4".parse::<Shard>().unwrap_err().contains("`3/4`"));
        for text in ["0/0", "1", "-1/4", "a/b", "1/2/3"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }

    /// CRC-32's published check value, so that no later version moves a fault to another shard.
    #[test]
    fn the_id_alone_decides() {
        let index = 0xcbf4_3926 % 1000;
        assert!(Shard { index, count: 1000 }.holds("123456789"));
    }
}
