//! What programs read. A record holds no index into the evidence, so it stands alone.

mod gate;
mod messages;
mod records;

pub use gate::GateRecord;
pub use messages::Message;
pub use records::{Explanation, OperatorRecord, Records, SpecsRecord};
