//! Whatever bytes a tab sends, its messages stay within their bounds and leave the screen usable.

use crate::{
    actors::FromTab,
    shell::TypedLine,
    terminal::Size,
    terminal::properties::any_screen_can_be_resized_read_and_tidied,
    web::assembler::{Assembler, MAX_MESSAGE_BYTES},
};
use actix_http::ws::{Codec, Frame};
use bytes::BytesMut;
use tokio_util::codec::Decoder;

pub fn check(data: &[u8]) {
    let (mut line, mut has_quoted_key) = (TypedLine::default(), false);
    // Read as JSON too, since a masked frame hides its text from the fuzzer.
    for message in messages(data).into_iter().chain([FromTab::from_json(data)]) {
        match message {
            FromTab::Resize { cols, rows } => {
                if let Ok(size) = Size::new(cols, rows) {
                    assert_eq!((i64::from(size.cols), i64::from(size.rows)), (cols, rows));
                    any_screen_can_be_resized_read_and_tidied(data, size);
                }
            }
            FromTab::Keys(keys) => {
                // Ctrl+V makes text of any key.
                has_quoted_key |= keys.contains(&0x16);
                assert!(!line.press(&keys).unwrap_or_default().contains(char::is_control) || has_quoted_key);
            }
            FromTab::Offer { text, .. } => assert!(text.len() < data.len()),
            FromTab::Unreadable(reason) => assert!((1..=300).contains(&reason.chars().count())),
            _ => {}
        }
    }
}

fn messages(data: &[u8]) -> Vec<FromTab> {
    let (mut codec, mut rest) = (Codec::new().max_size(MAX_MESSAGE_BYTES), BytesMut::from(data));
    let mut assembler = Assembler::default();
    let frames = std::iter::from_fn(|| codec.decode(&mut rest).ok()?);
    let read = frames.filter_map(|frame| match frame {
        Frame::Text(text) => Some(FromTab::from_json(&text)),
        Frame::Binary(keys) => Some(FromTab::Keys(keys)),
        Frame::Continuation(piece) => assembler.add(piece).ok()?,
        Frame::Ping(_) | Frame::Pong(_) | Frame::Close(_) => None,
    });
    read.collect()
}
