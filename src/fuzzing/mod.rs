//! What the targets in `fuzz/` check. Each `check` panics on an input that breaks its property.

pub mod approvals;
pub mod filter;
pub mod marks;
pub mod protocol;
pub mod secrets;
pub mod snapshot;
pub mod socket;
pub mod tracker;
pub mod transcript;

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;

    proptest! {
        #![proptest_config(crate::terminal::tests::seeded(16))]

        /// Keeps the targets in step with the code between runs of the fuzzer.
        #[test]
        fn every_target_passes_on_random_bytes(data in vec(any::<u8>(), 0..60)) {
            for check in [approvals::check, filter::check, marks::check, protocol::check, secrets::check, snapshot::check,
                socket::check, tracker::check, transcript::check] {
                check(&data);
            }
        }
    }
}
