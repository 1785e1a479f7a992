//! Makes a tab's messages from WebSocket frames, which may bring one in pieces.

use actix_http::ws::Item;
use bytes::{Bytes, BytesMut};

use crate::actors::FromTab;

const MAX_PASTE_BYTES: usize = 8 << 20;
/// The largest paste, with the sequences that bracket it.
pub const MAX_MESSAGE_BYTES: usize = MAX_PASTE_BYTES + 64;

#[derive(Debug)]
pub struct TooLarge;

#[derive(Default)]
pub struct Assembler {
    pieces: BytesMut,
    is_text: bool,
}

impl Assembler {
    /// Gives the message once its last piece has come.
    pub fn add(&mut self, piece: Item) -> Result<Option<FromTab>, TooLarge> {
        let (Item::FirstText(bytes) | Item::FirstBinary(bytes) | Item::Continue(bytes) | Item::Last(bytes)) = &piece;
        if self.pieces.len() + bytes.len() > MAX_MESSAGE_BYTES {
            return Err(TooLarge);
        }
        self.pieces.extend_from_slice(bytes);
        self.is_text |= matches!(piece, Item::FirstText(_));
        Ok(matches!(piece, Item::Last(_)).then(|| std::mem::take(self).finish()))
    }

    fn finish(self) -> FromTab {
        let whole: Bytes = self.pieces.freeze();
        if self.is_text { FromTab::from_json(&whole) } else { FromTab::Keys(whole) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::terminal::tests::seeded;

    fn assemble(assembler: &mut Assembler, first: fn(Bytes) -> Item, bytes: &[u8], step: usize) -> Option<FromTab> {
        assert_eq!(assembler.add(first(Bytes::new())).unwrap(), None);
        for piece in bytes.chunks(step) {
            assert_eq!(assembler.add(Item::Continue(piece.to_vec().into())).unwrap(), None);
        }
        assembler.add(Item::Last(Bytes::new())).unwrap()
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn any_split_gives_the_same_messages(text: String, keys in vec(any::<u8>(), 0..50), step in 1..20_usize) {
            let (mut assembler, json) = (Assembler::default(), serde_json::json!({ "type": "offer", "text": text }));
            let offer = assemble(&mut assembler, Item::FirstText, json.to_string().as_bytes(), step);
            prop_assert_eq!(offer, Some(FromTab::Offer { text, replace: false }));
            prop_assert_eq!(assemble(&mut assembler, Item::FirstBinary, &keys, step), Some(FromTab::Keys(keys.into())));
        }
    }

    #[test]
    fn pieces_that_together_pass_the_limit_are_refused() {
        let mut assembler = Assembler::default();
        assembler.add(Item::FirstBinary(vec![b'x'; MAX_MESSAGE_BYTES].into())).unwrap();
        assembler.add(Item::Last("x".into())).unwrap_err();
    }
}
