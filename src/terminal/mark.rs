//! The marks that a shell's hooks print: `OSC 133 ; KIND ; NONCE [; FIELD]...`. `shell::protocol` gives their meaning.

/// Something that only the shell's hooks can have printed, since it holds their nonce.
#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Sequence {
        kind: String,
        nonce: String,
        /// Still joined by `;`.
        fields: String,
    },
    /// Painted text, not an OSC: all that was printed before it has arrived.
    Fence { nonce: String },
}

impl Mark {
    /// Reads what follows `133;`. With any other nonce it is no mark.
    pub(super) fn parse(body: &str, nonces: &[String]) -> Option<Mark> {
        let mut parts = body.splitn(3, ';').map(str::to_owned);
        let (kind, nonce) = (parts.next()?, parts.next()?);
        nonces.contains(&nonce).then(|| Mark::Sequence { kind, nonce, fields: parts.next().unwrap_or_default() })
    }
}
